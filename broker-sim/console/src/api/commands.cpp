// MQSC, and what the forms need to write it.

#include "api/operations.hpp"

#include <admin/language.hpp>
#include <admin/script.hpp>
#include <admin/vocabulary.hpp>

#include <thread>

namespace orchard::console {
namespace {

constexpr std::size_t mostRecords = 200;
constexpr std::size_t longestReport = 4 << 20;

admin::Reply execute(const Call& call, std::string_view command) {
    std::unique_ptr<admin::Execution> execution;
    admin::Reply reply = call.engine.await<admin::Reply>([&](const auto& then) {
        execution = call.engine.gateway().administrator().start(call.principal, command, admin::OnExisting::Fail, then,
                                                                mostRecords);
        if (admin::Reply first = execution->next(); !first.records.empty() || !execution->isFinished()) {
            then(std::move(first));
        }
    });
    while (!execution->isFinished()) {
        if (execution->isWaiting()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        call.engine.run([&] { reply.append(execution->next()); });
    }
    return reply;
}

const char* inputFor(const core::Domain& domain) {
    if (domain.isList()) {
        return "list";
    }
    switch (domain.type) {
    case core::ValueType::Flag:
        return "flag";
    case core::ValueType::Keyword:
        return "keyword";
    case core::ValueType::Number:
    case core::ValueType::Bytes:
        return "word";
    default:
        return "text";
    }
}

Json toJson(const core::Attribute& attribute) {
    return {{"name", attribute.name()},
            {"input", inputFor(attribute.domain)},
            {"keywords", attribute.domain.keywords},
            {"values", admin::describeValues(attribute.domain)},
            {"initial", attribute.initial},
            {"description", attribute.description},
            {"acts", attribute.effect == core::Effect::Acts || attribute.effect == core::Effect::Describes},
            {"isFixed", attribute.access == core::Access::Fixed}};
}

} // namespace

Json showSchema(Call&) {
    Json types = Json::array();
    for (const admin::DefinableType& type : admin::definableTypes()) {
        Json attributes = Json::array();
        for (const core::Attribute* attribute : type.attributes) {
            if (attribute->effect <= core::Effect::None) {
                attributes.push_back(toJson(*attribute));
            }
        }
        types.push_back({{"word", type.word},
                         {"channelType", type.channelType},
                         {"defaultObject", type.defaultObject},
                         {"required", type.required},
                         {"attributes", std::move(attributes)}});
    }
    return types;
}

Json completeCommand(Call& call) {
    return admin::completions(call.text("command"));
}

Json runCommand(Call& call) {
    const admin::Reply reply = execute(call, call.text("command"));
    Json objects = Json::array();
    for (const admin::Record& record : reply.records) {
        Json object;
        for (const admin::Field& field : record.fields) {
            object[field.name] = field.value;
        }
        if (!object.is_null()) {
            objects.push_back(std::move(object));
        }
    }
    return {{"ok", reply.succeeded()},
            {"reason", static_cast<int>(reply.reason)},
            {"text", reply.text()},
            {"objects", std::move(objects)}};
}

Json runScript(Call& call) {
    Json results = Json::array();
    std::size_t reportSize = 0;
    std::size_t omitted = 0;
    std::size_t total = 0;
    std::size_t failed = 0;
    admin::ScriptRun run({
        .execute = [&](const std::string& command) { return execute(call, command); },
        .report =
            [&](const std::string& command, std::size_t line, const admin::Reply& reply) {
                ++total;
                failed += reply.succeeded() ? 0 : 1;
                // Failures have room beyond that, since they matter most.
                if (reportSize > (reply.succeeded() ? 1 : 2) * longestReport) {
                    ++omitted;
                    return;
                }
                const std::string text = reply.text();
                reportSize += command.size() + text.size();
                results.push_back({{"command", command}, {"line", line}, {"ok", reply.succeeded()}, {"text", text}});
            },
    });
    run.feed(call.text("script"));
    run.finish();
    return {{"ok", run.exitCode() == 0}, {"results", std::move(results)}, {"total", total}, {"failed", failed},
            {"omitted", omitted},        {"summary", run.summary()}};
}

} // namespace orchard::console
