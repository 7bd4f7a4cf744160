#include "reading/directory.hpp"

#include <api/text.hpp>
#include <orchard/jndi/exceptions.hpp>

#include <algorithm>

namespace orchard::jndi {
namespace {

/// A member called "type" or "like" that is an object is just something bound under that name.
bool declaresBinding(const api::Json& object) {
    return std::ranges::any_of(std::initializer_list<std::string_view>{"type", "like"}, [&](std::string_view key) {
        const api::Json* member = object.find(key);
        return member != nullptr && member->isScalar();
    });
}

template <class Map>
void eraseWithin(Map& map, const std::string& name) {
    map.erase(name);
    map.erase(map.lower_bound(name + '/'), map.lower_bound(name + static_cast<char>('/' + 1)));
}

class Collector {
public:
    Collector(Directory& directory, int layer) : directory_{directory}, layer_{layer} {}

    void addObject(const std::string& name, const Place& place) {
        const auto existing = directory_.bindings.find(name);
        const bool overlaid = existing != directory_.bindings.end() && existing->second.lastLayer < layer_;
        if (overlaid || declaresBinding(*place.json)) {
            addBinding(name, place);
        } else {
            addContext(name, place);
        }
    }

    void addContext(const std::string& name, const Place& place) {
        const auto& members = place.json->children;
        const auto isProperty = [](const api::Json& member) {
            return !member.isObject() && member.type != api::Json::Type::Null && !isAnnotation(member);
        };
        if (const auto stray = std::ranges::find_if(members, isProperty); stray != members.end()) {
            reportStray(name, place.member(*stray));
            return;
        }
        addSubcontext(directory_, name).places.push_back(place);
        std::map<std::string_view, Place> seen;
        for (const api::Json& member : members) {
            const auto [first, isNew] = seen.emplace(api::trimmed(member.key), place.member(member));
            if (!isNew) {
                reportTwice(name.empty() ? member.key : name + "/" + member.key, place.member(member), first->second);
            } else if (!isAnnotation(member)) {
                addMember(name, place.member(member));
            }
        }
    }

private:
    void addMember(const std::string& context, const Place& place) {
        try {
            const std::string name = joinName(context, place.json->key);
            if (name == context) {
                throw InvalidNameException{"a binding or subcontext needs a name that is not empty"};
            }
            if (place.isNull()) {
                remove(name, place);
            } else {
                addObject(name, place);
            }
        } catch (const InvalidNameException& error) {
            directory_.report(fmt::format("{}: {}", place.where(), error.what()));
        }
    }

    void addBinding(const std::string& name, const Place& place) {
        Binding& binding = directory_.bindings[name];
        if (!binding.parts.empty() && binding.lastLayer == layer_) {
            reportTwice(name, place, binding.parts.back());
            return;
        }
        binding.name = name;
        binding.lastLayer = layer_;
        binding.parts.push_back(place);
        addSubcontext(directory_, parentName(name));
    }

    void remove(const std::string& name, const Place& place) {
        if (layer_ == 0) {
            directory_.report(place.message(name, "null removes a binding only in an overlay; give it a \"type\""));
        } else if (!directory_.bindings.contains(name) && !directory_.contexts.contains(name)) {
            directory_.report(place.message(name, "null has nothing of that name to remove" +
                                                      suggestion(name, directory_.bindingNames())));
        } else {
            eraseWithin(directory_.bindings, name);
            eraseWithin(directory_.contexts, name);
        }
    }

    void reportTwice(const std::string& name, const Place& second, const Place& first) {
        directory_.report(
            second.message(name, fmt::format("this name is also given at {}; keep one of the two", first.where())));
    }

    void reportStray(const std::string& name, const Place& member) {
        const std::string key = api::quote(member.json->key);
        if (name.empty()) {
            directory_.report(
                fmt::format("{}: {} must be an object, such as {{\"type\": \"Queue\", ...}}", member.where(), key));
            return;
        }
        std::string why = key + " is not an object, so this is no subcontext; a binding needs a \"type\"";
        if (layer_ > 0) {
            why += ", unless the base has it" + suggestion(name, directory_.bindingNames());
        }
        directory_.report(member.message(name, why));
    }

    Directory& directory_;
    int layer_;
};

} // namespace

bool isAnnotation(const api::Json& member) {
    const std::string_view key = api::trimmed(member.key);
    return !member.isObject() && (api::equalsIgnoringCase(key, "$schema") || api::equalsIgnoringCase(key, "$comment"));
}

Subcontext& addSubcontext(Directory& directory, const std::string& name) {
    const auto [context, isNew] = directory.contexts.try_emplace(name);
    if (isNew && !name.empty()) {
        addSubcontext(directory, parentName(name));
    }
    if (directory.bindings.size() + directory.contexts.size() > maxEntries) {
        throw ConfigurationException{
            fmt::format("{} has more than the limit of {} bindings and subcontexts", directory.title, maxEntries)};
    }
    return context->second;
}

void collectNames(Directory& directory, const SourceFile& file, int layer, const std::string& context,
                  const std::string& ownName) {
    const Place root{&file, &file.root};
    if (file.root.end == 0) {
        return; // Nothing but blanks and comments.
    }
    if (!file.root.isObject()) {
        directory.report(root.where() + ": a directory is a JSON object of names, which begins with {");
        return;
    }
    Collector collector{directory, layer};
    const bool inFolder = !directory.contexts.at(context).folder.empty();
    const std::string name = inFolder ? joinName(context, ownName) : "";
    const bool overlaysBinding = layer > 0 && directory.bindings.contains(name) &&
                                 std::ranges::none_of(file.root.children, &api::Json::isObject);
    if (inFolder && name != context && (declaresBinding(file.root) || overlaysBinding)) {
        collector.addObject(name, root);
    } else if (declaresBinding(file.root)) {
        directory.report(root.where() + ": this binding has no name; write {\"jms/Name\": {\"type\": ...}}");
    } else {
        collector.addContext(context, root);
    }
}

} // namespace orchard::jndi
