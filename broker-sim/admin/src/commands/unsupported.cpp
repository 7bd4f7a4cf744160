#include "commands/families.hpp"

namespace orchard::admin {

/// MQ commands that Orchard recognises and refuses, because accepting them would suggest that they work.
void addUnsupportedCommands(std::vector<Form>& forms) {
    for (const char* title : {"DISPLAY AUTHSERV", "SET POLICY", "DELETE POLICY", "DISPLAY POLICY", "DISPLAY QCLUSTER",
                              "REFRESH QMGR", "RESET QMGR", "SUSPEND QMGR", "RESUME QMGR", "START CHINIT"}) {
        forms.push_back({.title = title});
    }
    for (const std::string verb : {"DEFINE", "ALTER"}) {
        forms.push_back({.title = verb + " CHANNEL", .when = {"CHLTYPE", "MQTT"}});
    }
    forms.push_back({.title = "DISPLAY CHLAUTH", .when = {"MATCH", "RUNCHECK"}});
}

} // namespace orchard::admin
