#include "calls/calls.hpp"

#include <bit>

namespace orchard::server {
namespace {

struct Unserved {
    std::uint32_t bit;
    const char* name;
};

constexpr Unserved unservedOnPut[] = {{0x800000, "MQPMO_MD_FOR_OUTPUT_ONLY"}};
constexpr Unserved unservedOnGet[] = {{0x8, "MQGMO_SET_SIGNAL"}, {0x80, "MQGMO_MARK_SKIP_BACKOUT"}};

void requireWithin(std::int32_t options, std::int32_t accepted, const char* kind, std::span<const Unserved> unserved,
                   Reason reason = Reason::OptionsError) {
    const auto others = static_cast<std::uint32_t>(options & ~accepted);
    if (others == 0) {
        return;
    }
    const std::uint32_t bit = std::bit_floor(others);
    if (const auto known = std::ranges::find(unserved, bit, &Unserved::bit); known != unserved.end()) {
        throw Refusal(reason, std::string(known->name) + " is not supported");
    }
    throw Refusal(reason, "the {} option {:#x} is unknown", kind, bit);
}

void requireAtMostOne(std::int32_t options, std::int32_t choices, const char* what) {
    if (std::popcount(static_cast<std::uint32_t>(options & choices)) > 1) {
        throw Refusal(Reason::OptionsError, "the options about {} contradict each other", what);
    }
}

} // namespace

void requireServedOpen(std::int32_t options) {
    using namespace wire::openOption;
    // These change nothing here: context is checked at the put, and queues are not shared in clusters.
    constexpr std::int32_t saveOrPassContext = 0x380, binding = 0x40C000, resolving = 0x50000, noMulticast = 0x200000;
    requireWithin(options,
                  input | browse | output | wire::openOption::inquire | wire::openOption::set | setIdentity |
                      setAllContext | alternateUser | failIfQuiescing | noReadAhead | readAhead | saveOrPassContext |
                      binding | resolving | noMulticast | cooperate,
                  "open", {});
    if (has(options, cooperate) && !has(options, browse)) {
        throw Refusal(Reason::OptionsError, "MQOO_CO_OP goes with MQOO_BROWSE only");
    }
}

void requireServedSubscribe(std::int32_t options) {
    using namespace wire::subscribeOption;
    constexpr std::int32_t noMulticast = 0x80;
    requireWithin(options,
                  alter | create | resume | durable | group | managed | setIdentity | fixedUser | anyUser | onRequest |
                      newPublicationsOnly | failIfQuiescing | alternateUser | characterWildcards | topicWildcards |
                      setCorrelationId | scopeQueueManager | noReadAhead | readAhead | noMulticast,
                  "subscribe", {});
    requireAtMostOne(options, characterWildcards | topicWildcards, "wildcards");
}

void requireServedPut(std::int32_t options) {
    using namespace wire::putOption;
    constexpr std::int32_t defaultContext = 0x20, resolveLocalQueue = 0x40000;
    requireWithin(options,
                  syncpoint | noSyncpoint | newMessageId | newCorrelationId | passIdentity | passAllContext |
                      setIdentity | setAllContext | alternateUser | failIfQuiescing | asyncResponse | syncResponse |
                      warnIfUnmatched | retain | scopeQueueManager | suppressReplyTo | notOwnSubscriptions |
                      defaultContext | noContext | resolveLocalQueue | logicalOrder,
                  "put", unservedOnPut);
    if (has(options, noContext) && has(options, passIdentity | passAllContext | setIdentity | setAllContext)) {
        throw Refusal(Reason::OptionsError, "the options about context contradict each other");
    }
    requireAtMostOne(options, syncpoint | noSyncpoint, "syncpoint");
}

void requireServedGet(std::int32_t options, std::int32_t matchOptions) {
    using namespace wire::getOption;
    namespace match = wire::matchOption;
    // The client takes the properties out of the RFH2 itself.
    constexpr std::int32_t propertiesInHandle = 0x8000000, propertiesCompatibility = 0x10000000;
    constexpr std::int32_t ofMarks = markForHandle | markForAll | unmarkForHandle | unmarkForAll | unmarked;
    requireWithin(options,
                  wire::getOption::wait | syncpoint | noSyncpoint | browseFirst | browseNext | acceptTruncated |
                      underCursor | lock | wire::getOption::unlock | browseUnderCursor | syncpointIfPersistent |
                      failIfQuiescing | convert | propertiesAsRfh2 | noProperties | propertiesInHandle |
                      propertiesCompatibility | ofGroups | ofMarks,
                  "get", unservedOnGet);
    requireWithin(matchOptions,
                  match::messageId | match::correlationId | match::groupId | match::sequenceNumber | match::offset |
                      match::token,
                  "match", {}, Reason::MatchOptionsError);
    requireAtMostOne(options, syncpoint | noSyncpoint | syncpointIfPersistent, "syncpoint");
    const bool browses = has(options, browse);
    if (browses && has(options, syncpoint | underCursor | wire::getOption::unlock)) {
        throw Refusal(Reason::OptionsError, "a browse can neither take nor unlock a message");
    }
    if (!browses && has(options, lock | ofMarks)) {
        throw Refusal(Reason::OptionsError, "only a browse can lock or mark a message");
    }
    if (has(options, ofMarks)) {
        requireAtMostOne(options, markForHandle | markForAll | unmarkForHandle | unmarkForAll, "marks");
        if (has(options, ofGroups | lock)) {
            throw Refusal(Reason::OptionsError, "browse marks go with neither a lock nor the options for groups");
        }
    }
}

} // namespace orchard::server
