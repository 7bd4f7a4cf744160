#include "serve.hpp"

#include <core/security/admission_rules.hpp>
#include <server/passwords.hpp>

namespace orchard::cli {
namespace {

constexpr std::string_view objects = R"(
DEFINE QLOCAL(DEV.QUEUE.1)
DEFINE QLOCAL(DEV.QUEUE.2)
DEFINE QLOCAL(DEV.QUEUE.3)
DEFINE QLOCAL(DEV.DEAD.LETTER.QUEUE)
DEFINE QMODEL(DEV.APP.MODEL.QUEUE)
DEFINE TOPIC(DEV.BASE.TOPIC) TOPICSTR('dev/')
DEFINE CHANNEL(DEV.APP.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('app')
DEFINE CHANNEL(DEV.ADMIN.SVRCONN) CHLTYPE(SVRCONN)
ALTER QMGR DEADQ(DEV.DEAD.LETTER.QUEUE)
)";

constexpr std::string_view appAuthority = R"(
SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT, INQ, DSP)
SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(ALL, CRT)
SET AUTHREC PROFILE('**') OBJTYPE(TOPIC) PRINCIPAL('app') AUTHADD(ALL, CRT)
)";

constexpr std::string_view appLogin = R"(
SET CHLAUTH(DEV.APP.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL) CHCKCLNT(REQUIRED) ACTION(REPLACE)
)";

constexpr std::string_view adminLogin = R"(
SET USER('admin') GROUPS('mqm')
SET CHLAUTH(DEV.ADMIN.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS) ACTION(REPLACE)
SET CHLAUTH(DEV.ADMIN.SVRCONN) TYPE(USERMAP) CLNTUSER('admin') USERSRC(CHANNEL) ACTION(REPLACE)
)";

/// Empty if it is not set.
std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string passwordCommand(const std::string& user, std::string_view password) {
    return "SET USER('" + user + "') PWHASH('" + server::hashPassword(password).text() + "')";
}

} // namespace

void addDeveloperObjects(core::QueueManager& manager, const std::function<void(std::string_view)>& run) {
    const auto appChannel = [&] { return manager.objects().find(core::ObjectKind::Channel, "DEV.APP.SVRCONN"); };
    const bool isNew = appChannel() == nullptr;
    const std::string_view appPassword = variable("MQ_APP_PASSWORD");
    run(objects);
    if (isNew) {
        core::Definition channel = *appChannel();
        channel.state.rare.edit().guestUser = "app";
        manager.objects().save(std::move(channel));
    }
    if (isNew || !appPassword.empty()) {
        run(appAuthority);
    }
    if (!appPassword.empty()) {
        run(passwordCommand("app", appPassword).append(appLogin));
    }
    if (const std::string_view password = variable("MQ_ADMIN_PASSWORD"); !password.empty()) {
        run(passwordCommand("admin", password).append(adminLogin));
    }
}

void warnOfOpenAdministration(core::QueueManager& manager) {
    if (!variable("MQ_ADMIN_PASSWORD").empty() && !manager.admissionRules().isAuthenticationOn()) {
        manager.env().log(core::Severity::Warning,
                          "MQ_ADMIN_PASSWORD guards DEV.ADMIN.SVRCONN; other channels and the console ask for no "
                          "login until ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
    }
}

} // namespace orchard::cli
