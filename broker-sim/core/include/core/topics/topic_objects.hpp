#pragma once

#include "core/objects/objects.hpp"
#include "core/topics/topic_tree.hpp"

namespace orchard::core {

/// The topic objects in force: this queue manager's own, and those that other members of a cluster share. It keeps the
/// tree's nodes pointing to them. An object that is defined here goes before a shared one.
class TopicObjects {
public:
    TopicObjects(Objects& objects, TopicTree& topics);

    const Definition* find(std::string_view name) const;
    std::vector<const Definition*> inForce() const;
    /// The topic object's string, if one is named, joined with the given string. Throws Refusal.
    std::string wholeTopic(std::string_view object, std::string_view given) const;
    /// Replaces the shared objects. Returns those that are new or have another string.
    std::vector<const Definition*> share(const std::vector<Definition>& shared);

private:
    void follow(const Definition& object, bool removed);
    bool isPlaced(const Definition& object) const;
    void placeShared();

    const Objects& objects_;
    TopicTree& topics_;
    std::map<std::string, Definition, std::less<>> shared_;
    Connection following_;
};

} // namespace orchard::core
