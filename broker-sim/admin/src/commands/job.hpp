#pragma once

#include "admin/administrator.hpp"
#include "language/parser.hpp"
#include "language/values.hpp"
#include "messages.hpp"

namespace orchard::admin {

using core::Definition, core::itemsOf, core::ObjectKind, core::Reason, core::Refusal, core::Right;

/// One well-formed command, and all that it may work on.
struct Job {
    core::QueueManager& manager;
    Host& host;
    network::Network& network;
    const core::Principal& principal;
    OnExisting onExisting;
    core::Pace pace;
    const Request& request;
    /// For a command that waits for the network: it returns an empty reply, and calls this. Empty in a script.
    const std::function<void(const Reply&)>& later;
    std::size_t mostRecords;
    /// A command that returns only a part of its reply leaves here what gives the next. The job lasts until the end.
    std::function<Reply()>& rest;
    /// Set by a command whose work goes on in the core, so that `rest` only looks whether it has ended.
    bool& isWaiting;

    /// Empty for a command that has none.
    std::string name() const { return request.name.value_or(""); }
    /// Whether the command's name, which may end in `*`, stands for this one.
    bool names(std::string_view object) const { return matchesGeneric(name(), object); }
    void authorize(Right right, ObjectKind kind, std::string_view object) const {
        manager.authorizer().require(principal, right, kind, object);
    }
    void authorizeOnManager(Right right) const { authorize(right, ObjectKind::QueueManager, manager.name()); }
    /// An empty part until the work has ended, and then the report. Throws the work's refusal.
    Reply await(const std::shared_ptr<const core::Progress>& progress, const std::function<Reply()>& report) const {
        if (!progress->hasEnded) {
            isWaiting = true;
            rest = [this, progress, report] { return await(progress, report); };
            return {};
        }
        if (progress->refusal) {
            throw Refusal(*progress->refusal);
        }
        return report();
    }
};

// Shorthands for the domains of options and headings.
constexpr core::Domain aFlag{core::ValueType::Flag};
constexpr core::Domain aName{core::ValueType::Name, 0, 48};
constexpr core::Domain aText{core::ValueType::Text, 0, 10240};
constexpr core::Domain aCount{core::ValueType::Number, 0, 999'999'999};
constexpr core::Domain anId{core::ValueType::Bytes, 0, 24};
constexpr core::Domain oneOf(std::string_view keywords) {
    return {core::ValueType::Keyword, 0, 0, keywords};
}
constexpr core::Domain yesOrNo = oneOf("YES NO");

/// IGNSTATE(YES) makes it a success that there is nothing to do.
constexpr Option ignoreState{"IGNSTATE", yesOrNo};
constexpr Option replace{"REPLACE", aFlag, true};

} // namespace orchard::admin
