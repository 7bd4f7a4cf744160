#include "reading/directory.hpp"
#include "reading/resolve.hpp"

#include <api/text.hpp>
#include <orchard/jndi/exceptions.hpp>

#include <algorithm>

namespace orchard::jndi {
namespace {

bool hasKey(const api::Json& member, std::string_view key) {
    return api::equalsIgnoringCase(api::trimmed(member.key), key);
}

std::string unknownType(std::string_view word) {
    std::vector<std::string> names;
    for (const TypeName& type : typeNames) {
        names.emplace_back(type.name);
    }
    return fmt::format("the type {} is not one of {}{}", api::quote(word), api::joined(names, ", "),
                       suggestion(word, names));
}

class Linker {
public:
    explicit Linker(Directory& directory) : directory_{directory} {}

    void run() {
        // A file that could not be read may hold the bindings that `like` names.
        const bool namesAreComplete = directory_.problems.empty();
        for (auto& [name, binding] : directory_.bindings) {
            checkNotSubcontext(binding);
            readType(binding);
            readLike(binding, namesAreComplete);
        }
        for (auto& [name, binding] : directory_.bindings) {
            checkChain(binding);
        }
        for (auto& [name, binding] : directory_.bindings) {
            inheritType(binding);
            for (const Place& part : binding.parts) {
                readProperties(binding, part);
            }
            checkValues(binding); // After all parts, because a value that the overlay replaces is not checked.
        }
        if (directory_.problems.empty()) {
            for (const auto& [name, binding] : directory_.bindings) {
                if (!binding.inheritedFrom && !isComplete(binding)) {
                    directory_.report(incompleteMessage(binding));
                }
            }
        }
    }

private:
    void report(const Binding& binding, const Place& place, const std::string& why) {
        directory_.report(place.message(binding.name, why));
    }

    void reportTwice(const Binding& binding, const std::string& key, const Place& second, const Place& first) {
        report(binding, second, fmt::format("{} is also given at {}; keep one of the two", key, first.where()));
    }

    std::optional<Place> single(const Binding& binding, const Place& part, std::string_view key) {
        std::optional<Place> found;
        for (const api::Json& member : part.json->children) {
            if (hasKey(member, key) && found) {
                reportTwice(binding, api::quote(key), part.member(member), *found);
            } else if (hasKey(member, key)) {
                found = part.member(member);
            }
        }
        return found;
    }

    void checkNotSubcontext(const Binding& binding) {
        const auto context = directory_.contexts.find(binding.name);
        if (context == directory_.contexts.end()) {
            return;
        }
        const auto below = directory_.bindings.lower_bound(binding.name + '/');
        std::string other = context->second.folder;
        if (!context->second.places.empty()) {
            other = context->second.places.front().where();
        } else if (below != directory_.bindings.end() && relativeName(binding.name, below->first)) {
            other = below->second.parts.front().where();
        }
        report(binding, binding.parts.front(),
               fmt::format("this name is also a subcontext{}; rename one of the two",
                           other.empty() ? "" : " at " + other));
    }

    void readType(Binding& binding) {
        for (const Place& part : binding.parts) {
            const auto place = single(binding, part, "type");
            if (!place) {
                continue;
            }
            const TypeName* type = findType(place->json->text);
            if (type == nullptr) {
                report(binding, *place, unknownType(place->json->text));
            } else if (binding.type != nullptr && binding.type->kind != type->kind) {
                report(binding, *place, fmt::format("an overlay cannot change the type from {}", binding.type->name));
            } else {
                binding.type = type;
            }
        }
    }

    /// By its full name, or else by its name within the same subcontext.
    Binding* findBase(const Binding& binding, std::string_view name) {
        try {
            for (const std::string& context : {std::string{}, parentName(binding.name)}) {
                if (const auto base = directory_.bindings.find(joinName(context, name));
                    base != directory_.bindings.end()) {
                    return &base->second;
                }
            }
            return nullptr;
        } catch (const InvalidNameException&) {
            return nullptr;
        }
    }

    void readLike(Binding& binding, bool namesAreComplete) {
        std::optional<Place> place;
        for (const Place& part : binding.parts) {
            const auto inPart = single(binding, part, "like");
            place = inPart ? inPart : place;
        }
        if (!place || place->isNull()) {
            if (place && binding.type == nullptr) {
                report(binding, *place, "without \"like\" it needs a \"type\"");
            }
            return;
        }
        const std::string& name = place->json->text;
        if (Binding* base = findBase(binding, name)) {
            binding.like = base;
            base->inheritedFrom = true;
            likePlaces_.emplace(&binding, *place);
        } else if (namesAreComplete) {
            report(binding, *place,
                   fmt::format("\"like\" names {}, which is no binding{}", api::quote(name),
                               suggestion(name, directory_.bindingNames())));
        }
    }

    /// Cuts a bad chain, so that it is reported once and can be walked safely.
    void checkChain(Binding& binding) {
        std::vector<const Binding*> chain{&binding};
        for (const Binding* base = binding.like; base != nullptr; base = base->like) {
            const bool circle = std::ranges::find(chain, base) != chain.end();
            chain.push_back(base);
            if (circle || std::ssize(chain) > maxLikeDepth) {
                std::string names;
                for (const Binding* link : chain) {
                    names += (names.empty() ? "" : " -> ") + api::quote(link->name);
                }
                report(binding, likePlaces_.at(&binding),
                       circle ? "\"like\" goes round in a circle: " + names
                              : fmt::format("\"like\" chains more than the limit of {} bindings", maxLikeDepth));
                binding.like = nullptr;
                return;
            }
        }
    }

    void inheritType(Binding& binding) {
        const Binding* base = binding.like;
        while (base != nullptr && base->type == nullptr) {
            base = base->like;
        }
        if (base != nullptr && binding.type == nullptr) {
            binding.type = base->type;
        } else if (base != nullptr && base->type->kind != binding.type->kind) {
            report(binding, likePlaces_.at(&binding),
                   fmt::format("a {} cannot be like {}, which is a {}", api::kindName(binding.type->kind),
                               api::quote(binding.like->name), api::kindName(base->type->kind)));
        }
    }

    void readProperties(Binding& binding, const Place& part) {
        Values inPart;
        for (const api::Json& member : part.json->children) {
            if (binding.type == nullptr || hasKey(member, "type") || hasKey(member, "like") || isAnnotation(member)) {
                continue;
            }
            const Place place = part.member(member);
            try {
                const api::PropertyInfo& property = api::requireProperty(member.key, binding.type->kind);
                if (const auto [first, isNew] = inPart.emplace(property.key, place); !isNew) {
                    reportTwice(binding, property.name(), place, first->second);
                }
                binding.values.insert_or_assign(property.key, place);
            } catch (const jms::IllegalArgumentException& error) {
                report(binding, place, error.what());
            }
        }
    }

    void checkValues(const Binding& binding) {
        for (const auto& [key, place] : binding.values) {
            if (const auto why = problemWith(api::describe(key), place)) {
                report(binding, place, *why);
            }
        }
    }

    Directory& directory_;
    std::map<const Binding*, Place> likePlaces_;
};

} // namespace

void linkBindings(Directory& directory) {
    Linker{directory}.run();
}

} // namespace orchard::jndi
