#include "admin/vocabulary.hpp"

#include "commands/object_types.hpp"

namespace orchard::admin {
namespace {

DefinableType definable(const ObjectType& type, std::string_view channelType, std::string_view defaultObject) {
    DefinableType result{type.kind, type.word, std::string(channelType), defaultObject, type.required, {}};
    const Definition sample{type.kind, {}, {{Attr::CHLTYPE, result.channelType}}};
    for (const core::Attribute& attribute : core::attributeTable()) {
        if ((attribute.kinds & core::kindsOf(type.kind)) != 0 && attribute.access != core::Access::ReadOnly &&
            attribute.appliesTo(sample)) {
            result.attributes.push_back(&attribute);
        }
    }
    return result;
}

std::vector<DefinableType> findDefinableTypes() {
    std::vector<DefinableType> types;
    for (const ObjectType& type : objectTypes()) {
        if (type.kind != ObjectKind::Channel) {
            types.push_back(definable(type, type.when.values, type.defaultObject));
            continue;
        }
        // Each type of channel that can be defined is shipped with its default object.
        for (const Definition& shipped : core::systemObjects()) {
            if (shipped.kind == type.kind && shipped.name == defaultObjectOf(type, shipped.text(Attr::CHLTYPE))) {
                types.push_back(definable(type, shipped.text(Attr::CHLTYPE), shipped.name));
            }
        }
    }
    return types;
}

std::vector<const core::Attribute*> findInheritedAttributes() {
    std::vector<const core::Attribute*> attributes;
    for (const Heading& heading : findForm(lex("DISPLAY TPSTATUS('')"))->headings) {
        const core::Attribute* attribute = core::findAttribute(ObjectKind::Topic, heading.name);
        if (attribute != nullptr && !heading.isKey) {
            attributes.push_back(attribute);
        }
    }
    return attributes;
}

} // namespace

const std::vector<DefinableType>& definableTypes() {
    static const std::vector<DefinableType> types = findDefinableTypes();
    return types;
}

const std::vector<const core::Attribute*>& inheritedTopicAttributes() {
    static const std::vector<const core::Attribute*> attributes = findInheritedAttributes();
    return attributes;
}

} // namespace orchard::admin
