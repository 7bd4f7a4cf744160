// Queues, and the objects that have no page of their own.

#include "api/operations.hpp"
#include "api/pager.hpp"
#include "facts.hpp"
#include "walks.hpp"

#include <admin/vocabulary.hpp>
#include <api/text.hpp>

namespace orchard::console {
namespace {

using core::Definition;
using core::ObjectKind;

Json objectRow(const Definition& object) {
    return {{"name", object.name},
            {"type", std::ranges::find(admin::definableTypes(), object.kind, &admin::DefinableType::kind)->word},
            {"description", object.text(Attr::DESCR)}};
}

Json queueRow(core::QueueManager& manager, const Definition& definition) {
    Json row = objectRow(definition);
    if (const std::shared_ptr<core::Queue> queue = manager.queues().find(definition.name)) {
        const core::QueueStatus& status = queue->status();
        row["status"] = {{"depth", status.depth},
                         {"maxDepth", queue->settings().maxDepth},
                         {"held", status.held},
                         {"readers", status.inputHandles},
                         {"writers", status.outputHandles},
                         {"puts", status.puts.messages()},
                         {"gets", status.gets.messages()}};
    } else if (definition.kind == ObjectKind::AliasQueue) {
        row["target"] = definition.text(Attr::TARGET);
    } else if (definition.kind == ObjectKind::RemoteQueue) {
        row["target"] = fmt::format("{} on {}", definition.text(Attr::RNAME), definition.text(Attr::RQMNAME));
    }
    return row;
}

} // namespace

Json listQueues(Call& call) {
    const bool byDepth = call.choice("sort", {"name", "depth"}) == "depth";
    Pager pager(call);
    forEachObject(call.engine, ObjectKind::LocalQueue, [&](const Definition& each) {
        if (pager.wants(each) && mayDisplay(call.manager(), call.principal, each.kind, each.name)) {
            const std::shared_ptr<core::Queue> queue = byDepth ? call.manager().queues().find(each.name) : nullptr;
            pager.offer(each.name, {}, queue ? static_cast<std::int64_t>(queue->status().depth) : 0);
        }
    });
    return pager.finish([&call](const std::string& name) {
        const Definition* definition = call.manager().objects().find(ObjectKind::LocalQueue, name);
        return definition != nullptr ? queueRow(call.manager(), *definition) : Json();
    });
}

Json showQueue(Call& call) {
    const std::string name = call.text("name");
    Json row;
    call.engine.run([&] {
        call.authorize(core::Right::Display, ObjectKind::LocalQueue, name);
        const Definition* definition = call.manager().objects().find(ObjectKind::LocalQueue, name);
        if (definition == nullptr) {
            throw core::Refusal(wire::Reason::UnknownObjectName, "there is no queue " + api::quote(name));
        }
        row = queueRow(call.manager(), *definition);
        row["now"] = call.manager().env().wallNow();
    });
    return row;
}

Json listObjects(Call& call) {
    const std::string word = call.text("type");
    const auto type = std::ranges::find(admin::definableTypes(), word, &admin::DefinableType::word);
    if (type == admin::definableTypes().end()) {
        throw http::Error(http::BadRequest, "there is no type of object " + api::quote(word));
    }
    Pager pager(call);
    forEachObject(call.engine, type->kind, [&](const Definition& each) {
        if (each.kind == type->kind && pager.wants(each) &&
            mayDisplay(call.manager(), call.principal, each.kind, each.name)) {
            pager.offer(each.name, {});
        }
    });
    return pager.finish([&](const std::string& name) {
        const Definition* object = call.manager().objects().find(type->kind, name);
        return object != nullptr ? objectRow(*object) : Json();
    });
}

} // namespace orchard::console
