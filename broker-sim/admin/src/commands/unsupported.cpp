#include "commands/families.hpp"

#include <string_view>

namespace orchard::admin {
namespace {

void add(std::vector<Form>& forms, const std::vector<std::string_view>& verbs,
         const std::vector<std::string_view>& objects) {
    for (const std::string_view verb : verbs) {
        for (const std::string_view object : objects) {
            forms.push_back({.verb = verb, .object = object});
        }
    }
}

} // namespace

/// MQ commands that Orchard recognises and refuses, because accepting them would suggest that they work.
void addUnsupportedCommands(std::vector<Form>& forms) {
    // Security
    for (const std::string_view verb : {"DEFINE", "ALTER"}) {
        forms.push_back({.verb = verb, .object = "AUTHINFO", .when = {"AUTHTYPE", "IDPWLDAP CRLLDAP OCSP"}});
    }
    forms.push_back({.verb = "DISPLAY", .object = "CHLAUTH", .when = {"MATCH", "RUNCHECK"}});
    add(forms, {"DISPLAY"}, {"AUTHSERV"});
    add(forms, {"SET", "DELETE", "DISPLAY"}, {"POLICY"});

    // Several queue managers
    add(forms, {"DISPLAY"}, {"QCLUSTER"});
    add(forms, {"REFRESH", "RESET"}, {"QMGR"});
    add(forms, {"SUSPEND", "RESUME"}, {"QMGR"});
    add(forms, {"START"}, {"CHINIT"});
    for (const std::string_view verb : {"DEFINE", "ALTER"}) {
        forms.push_back({.verb = verb, .object = "CHANNEL", .when = {"CHLTYPE", "SVR RQSTR AMQP MQTT"}});
    }
}

} // namespace orchard::admin
