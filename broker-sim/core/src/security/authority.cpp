// The authorities of MQSC, and which objects they apply to.

#include "core/security/authority.hpp"
#include "core/base/refusal.hpp"

#include <algorithm>
#include <set>

namespace orchard::core {
namespace {

struct Grant {
    std::string_view keyword;
    /// The keyword that includes it; ALL includes both ALLMQI and ALLADM.
    std::string_view bundle;
    /// The OBJTYPEs that it applies to; all if empty.
    std::string_view types;
    /// Absent if nothing asks for it.
    std::optional<Right> right;
};

constexpr Grant grants[] = {
    {"ALTUSR", "ALLMQI", "QMGR", {}},
    {"BROWSE", "ALLMQI", "QUEUE", Right::Browse},
    {"CHG", "ALLADM", "", Right::Change},
    {"CLR", "ALLADM", "QUEUE,TOPIC", Right::Clear},
    {"CONNECT", "ALLMQI", "QMGR", Right::Connect},
    {"CRT", "", "", Right::Create},
    {"CTRL", "ALLADM", "QMGR,TOPIC,CHANNEL,LISTENER,SERVICE", Right::Control},
    {"CTRLX", "ALLADM", "CHANNEL", {}},
    {"DLT", "ALLADM", "", Right::Delete},
    {"DSP", "ALLADM", "", Right::Display},
    {"GET", "ALLMQI", "QUEUE", Right::Get},
    {"INQ", "ALLMQI", "QMGR,QUEUE,NAMELIST,PROCESS,AUTHINFO", Right::Inquire},
    {"PASSALL", "ALLMQI", "QUEUE,TOPIC,RQMNAME", {}},
    {"PASSID", "ALLMQI", "QUEUE,TOPIC,RQMNAME", {}},
    {"PUB", "ALLMQI", "TOPIC", Right::Publish},
    {"PUT", "ALLMQI", "QUEUE,RQMNAME", Right::Put},
    {"RESUME", "ALLMQI", "TOPIC", Right::Resume},
    {"SET", "ALLMQI", "QMGR,QUEUE,PROCESS", Right::Set},
    {"SETALL", "ALLMQI", "QMGR,QUEUE,TOPIC,RQMNAME", Right::SetContext},
    {"SETID", "ALLMQI", "QMGR,QUEUE,TOPIC,RQMNAME", Right::SetIdentity},
    {"SUB", "ALLMQI", "TOPIC", Right::Subscribe},
    {"SYSTEM", "ALL", "QMGR", {}},
};

bool appliesTo(const Grant& grant, std::string_view objectType) {
    return grant.types.empty() || std::ranges::count(itemsOf(grant.types), objectType) > 0;
}

} // namespace

std::string_view keywordOf(Right right) {
    const Grant* grant = std::ranges::find(grants, std::optional(right), &Grant::right);
    return grant != std::end(grants) ? grant->keyword : std::string_view();
}

std::optional<Right> rightNamed(std::string_view keyword) {
    const Grant* grant = std::ranges::find(grants, keyword, &Grant::keyword);
    return grant != std::end(grants) ? grant->right : std::nullopt;
}

std::vector<std::string> expandAuthorities(std::string_view keywords, std::string_view objectType) {
    std::set<std::string> expanded;
    for (const std::string& keyword : itemsOf(keywords)) {
        for (const Grant& grant : grants) {
            const bool named = keyword == grant.keyword;
            if (named && !appliesTo(grant, objectType)) {
                throw Refusal(Reason::CommandFailed, "{} does not apply to OBJTYPE({}), only to {}", keyword,
                              objectType, grant.types);
            }
            const bool bundled = keyword == grant.bundle || (keyword == "ALL" && !grant.bundle.empty());
            if (named || (bundled && appliesTo(grant, objectType))) {
                expanded.emplace(grant.keyword);
            }
        }
    }
    return {expanded.begin(), expanded.end()};
}

std::string_view objectTypeOf(ObjectKind kind) {
    using enum ObjectKind;
    using Row = std::pair<ObjectKind, std::string_view>;
    static constexpr Row types[] = {{QueueManager, "QMGR"},      {Topic, "TOPIC"},       {Channel, "CHANNEL"},
                                    {ClientChannel, "CLNTCONN"}, {Listener, "LISTENER"}, {Namelist, "NAMELIST"},
                                    {Service, "SERVICE"},        {Process, "PROCESS"},   {AuthInfo, "AUTHINFO"},
                                    {CommInfo, "COMMINFO"}};
    const Row* found = std::ranges::find(types, kind, &Row::first);
    return found != std::end(types) ? found->second : isQueue(kind) ? "QUEUE" : "";
}

} // namespace orchard::core
