#include "core/queues/group_surveys.hpp"

namespace orchard::core {

namespace messageFlag = wire::messageFlag;

bool GroupSurveys::isPart(const wire::Descriptor& descriptor, Wholeness wholeness) {
    return wholeness != Wholeness::Any &&
           wire::has(descriptor.flags,
                     messageFlag::anySegment | (wholeness == Wholeness::Group ? messageFlag::anyInGroup : 0));
}

void GroupSurveys::count(std::size_t added) {
    items_ += added;
    memory_.resize(items_ * treeNodeCost<std::pair<Place, Member>> +
                   surveys_.size() * treeNodeCost<std::pair<std::int64_t, Survey>>);
}

bool GroupSurveys::isStale() const {
    constexpr std::size_t few = 4096, itemsOfAMessage = 4;
    return items_ > few + itemsOfAMessage * queue_.status().depth;
}

std::optional<Sighting> GroupSurveys::nextUnseen(std::int64_t groupKey) {
    Survey& survey = surveys_[groupKey];
    for (; !survey.arrived.empty(); survey.arrived.erase(survey.arrived.begin())) {
        const EntryKey key = *survey.arrived.begin();
        if (const std::optional<Sighting> found = queue_.finder().firstReady(key, key + 1)) {
            return found;
        }
    }
    const std::optional<Sighting> found =
        survey.next < beyondAllKeys
            ? queue_.finder().firstReady(survey.next, beyondAllKeys, {Probe::Field::Group, groupKey})
            : std::nullopt;
    survey.next = found ? found->key : beyondAllKeys;
    return found;
}

void GroupSurveys::see(Position member) {
    const EntryKey key = member->first;
    const auto length = static_cast<std::int32_t>(member->second.message->size);
    Survey& survey = surveys_[member->second.message->groupKey];
    survey.arrived.erase(key);
    survey.next += survey.next == key ? 1 : 0;
    const wire::Descriptor descriptor = queue_.content(member).descriptor();
    const Place place{descriptor.groupId.raw, descriptor.sequenceNumber, descriptor.offset};
    if (find(survey, place) == nullptr) {
        survey.members.emplace(place, Member{key, length, descriptor.flags});
        count(1);
    }
    survey.hasLastSegment = survey.hasLastSegment || wire::has(descriptor.flags, messageFlag::lastSegment);
    survey.hasLastInGroup = survey.hasLastInGroup || wire::has(descriptor.flags, messageFlag::lastInGroup);
}

const GroupSurveys::Member* GroupSurveys::find(Survey& survey, const Place& place) {
    const auto member = survey.members.find(place);
    if (member == survey.members.end()) {
        return nullptr;
    }
    if (queue_.finder().isReady(member->second.key)) {
        return &member->second;
    }
    // Another message may have its place, so the group is looked through again when it is next asked about.
    survey.members.erase(member);
    survey.next = 0;
    return nullptr;
}

const GroupSurveys::Member* GroupSurveys::follow(Survey& survey, Place place, std::vector<EntryKey>& keys) {
    for (std::get<2>(place) = 0; const Member* member = find(survey, place); std::get<2>(place) += member->length) {
        keys.push_back(member->key);
        if (!wire::has(member->flags, messageFlag::segment) || wire::has(member->flags, messageFlag::lastSegment)) {
            return member;
        }
        if (member->length == 0) {
            break;
        }
    }
    return nullptr;
}

bool GroupSurveys::isWhole(Position part, const wire::Descriptor& descriptor, Wholeness wholeness) {
    Survey& survey = surveys_[part->second.message->groupKey];
    std::vector<EntryKey> keys;
    const Member* last = nullptr;
    if (wholeness != Wholeness::Group || !wire::has(descriptor.flags, messageFlag::anyInGroup)) {
        survey.wanted = Wholeness::Message;
        last = follow(survey, {descriptor.groupId.raw, descriptor.sequenceNumber, 0}, keys);
    } else if (survey.hasLastInGroup) {
        std::int64_t number = 0;
        do {
            last = follow(survey, {descriptor.groupId.raw, ++number, 0}, keys);
        } while (last != nullptr && !wire::has(last->flags, messageFlag::lastInGroup));
    }
    if (last == nullptr && survey.waiting.insert(part->first).second) {
        count(1);
    }
    return last != nullptr;
}

std::vector<EntryKey> GroupSurveys::segmentsOf(Position part, const wire::Descriptor& descriptor) {
    std::vector<EntryKey> keys;
    follow(surveys_[part->second.message->groupKey], {descriptor.groupId.raw, descriptor.sequenceNumber, 0}, keys);
    return keys;
}

std::set<EntryKey> GroupSurveys::notice(Position member) {
    const auto found = surveys_.find(member->second.message->groupKey);
    if (found == surveys_.end()) {
        return {};
    }
    Survey& survey = found->second;
    if (queue_.services().messages.isInMemory(*member->second.message)) {
        see(member);
    } else if (survey.arrived.insert(member->first).second) {
        count(1);
    }
    const bool mayBeWhole = !survey.arrived.empty() || survey.hasLastInGroup ||
                            (survey.wanted == Wholeness::Message && survey.hasLastSegment);
    return mayBeWhole ? std::exchange(survey.waiting, {}) : std::set<EntryKey>();
}

} // namespace orchard::core
