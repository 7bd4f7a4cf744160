#include <orchard/jndi/initial_context.hpp>

#include "reading/resolve.hpp"
#include "writing/changes.hpp"

#include <api/guarded.hpp>
#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace orchard::jndi {
namespace {

using api::ObjectKind;
using api::Property;

EntryType typeOfBinding(const Binding& binding) {
    const ObjectKind kind = binding.type->kind;
    return kind == ObjectKind::Factory ? EntryType::ConnectionFactory
           : kind == ObjectKind::Queue ? EntryType::Queue
                                       : EntryType::Topic;
}

[[noreturn]] void throwNotFound(const Directory& directory, const std::string& name, const std::string& wanted) {
    if (const auto binding = directory.bindings.find(name); binding != directory.bindings.end()) {
        throw NamingException{binding->second.parts.front().message(
            name, fmt::format("this is a {}, not a {}", api::kindName(binding->second.type->kind), wanted))};
    }
    if (directory.contexts.contains(name)) {
        throw NamingException{
            fmt::format("{} in {} is a subcontext, not a {}", api::quote(name), directory.title, wanted)};
    }
    throw NameNotFoundException{fmt::format("nothing is bound to {} in {}{}", api::quote(name), directory.title,
                                            suggestion(name, directory.bindingNames()))};
}

bool isRedirected(Property key) {
    const api::PropertyGroup group = api::describe(key).group;
    return group == api::PropertyGroup::Address || group == api::PropertyGroup::Security;
}

/// Whether the queue's QMANAGER is that of a factory. Redirecting that factory must then redirect the queue too.
bool isOwnedLocally(const Directory& directory, const Values& queue) {
    const api::PropertyInfo& property = api::describe(Property::QManager);
    const auto owner = queue.find(property.key);
    if (owner == queue.end()) {
        return false;
    }
    const std::string ownerName = expressionAt(property, owner->second).text();
    return std::ranges::any_of(directory.bindings, [&](const auto& entry) {
        const Binding& binding = entry.second;
        const auto named = binding.values.find(property.key);
        return binding.type->kind == ObjectKind::Factory && named != binding.values.end() && !named->second.isNull() &&
               expressionAt(property, named->second).text() == ownerName;
    });
}

} // namespace

/// The directory that a context shares with its copies and subcontexts.
class InitialContext::Shared {
public:
    explicit Shared(const std::vector<std::string>& paths) : isMerged_{paths.size() > 1} {
        for (const std::string& path : paths) { // Absolute, because the program may change its directory later.
            paths_.lock()->push_back(path.empty() ? path : std::filesystem::absolute(path).native());
        }
        reload();
    }

    bool isMerged() const { return isMerged_; }
    std::shared_ptr<const Directory> directory() const { return *current_.lock(); }

    void reload() {
        const auto paths = paths_.lock();
        auto directory = std::make_shared<Directory>();
        loadDirectory(*directory, *paths);
        directory->throwIfProblems();
        *current_.lock() = std::move(directory);
    }

    void change(const std::function<Change(const Directory&)>& plan) {
        const auto paths = paths_.lock();
        auto directory = applyChange(paths->front(), plan);
        *current_.lock() = std::move(directory);
    }

private:
    const bool isMerged_;
    /// Locked before `current_`, and for as long as the files are read or written. Lookups never wait for it.
    api::Guarded<std::vector<std::string>> paths_;
    api::Guarded<std::shared_ptr<const Directory>> current_;
};

InitialContext::InitialContext(const std::string& path) : shared_{std::make_shared<Shared>(std::vector{path})} {}

InitialContext::InitialContext(const std::string& base, const std::string& overlay)
    : shared_{std::make_shared<Shared>(std::vector{base, overlay})} {}

InitialContext::InitialContext(std::shared_ptr<Shared> shared) : shared_{std::move(shared)} {}

InitialContext InitialContext::merged(const std::vector<std::string>& paths) {
    if (paths.empty()) {
        throw ConfigurationException{"a directory needs a path; name a JSON file or a folder"};
    }
    return InitialContext{std::make_shared<Shared>(paths)};
}

std::string InitialContext::fullName(std::string_view name) const {
    return joinName(prefix_, name);
}

jms::ConnectionFactory InitialContext::lookupFactory(std::string_view name) const {
    const auto directory = shared_->directory();
    const auto found = directory->bindings.find(fullName(name));
    if (found == directory->bindings.end() || found->second.type->kind != ObjectKind::Factory) {
        throwNotFound(*directory, fullName(name), api::kindName(ObjectKind::Factory));
    }
    Values values = found->second.effectiveValues();
    std::erase_if(values, [&](const auto& value) { return target_ && isRedirected(value.first); });
    api::Settings settings = resolve(found->second, values);
    if (target_) {
        const api::Settings& target = api::FactoryAccess::settings(*target_);
        for (const Property key : target.properties()) {
            if (isRedirected(key)) {
                settings.set(key, target.text(key), *target.origin(key));
            }
        }
    }
    return api::FactoryAccess::make(std::move(settings));
}

jms::Destination InitialContext::lookupDestination(std::string_view name, std::optional<EntryType> type) const {
    const auto directory = shared_->directory();
    const auto found = directory->bindings.find(fullName(name));
    if (found == directory->bindings.end() || found->second.type->kind == ObjectKind::Factory ||
        (type && typeOfBinding(found->second) != type)) {
        throwNotFound(*directory, fullName(name), !type ? "destination" : type == EntryType::Queue ? "queue" : "topic");
    }
    Values values = found->second.effectiveValues();
    if (target_ && isOwnedLocally(*directory, values)) {
        values.erase(Property::QManager);
    }
    return resolveDestination(found->second, values);
}

InitialContext InitialContext::lookupContext(std::string_view name) const {
    InitialContext context = *this;
    context.prefix_ = fullName(name);
    if (const auto directory = shared_->directory(); !directory->contexts.contains(context.prefix_)) {
        throwNotFound(*directory, context.prefix_, "subcontext");
    }
    return context;
}

std::optional<EntryType> InitialContext::typeOf(std::string_view name) const {
    const auto directory = shared_->directory();
    if (const auto found = directory->bindings.find(fullName(name)); found != directory->bindings.end()) {
        return typeOfBinding(found->second);
    }
    return directory->contexts.contains(fullName(name)) ? std::optional{EntryType::Context} : std::nullopt;
}

std::vector<Entry> InitialContext::listAll() const {
    const auto directory = shared_->directory();
    std::vector<Entry> entries;
    for (const auto& [name, binding] : directory->bindings) {
        if (auto relative = relativeName(prefix_, name)) {
            entries.push_back({std::move(*relative), typeOfBinding(binding)});
        }
    }
    return entries;
}

std::vector<Entry> InitialContext::list(std::string_view name) const {
    const InitialContext context = name.empty() ? *this : lookupContext(name);
    const auto directory = shared_->directory();
    std::vector<Entry> entries = context.listAll();
    for (const auto& [subcontext, details] : directory->contexts) {
        if (auto relative = relativeName(context.prefix_, subcontext)) {
            entries.push_back({std::move(*relative), EntryType::Context});
        }
    }
    std::erase_if(entries, [](const Entry& entry) { return entry.name.find('/') != std::string::npos; });
    std::ranges::sort(entries, {}, &Entry::name);
    return entries;
}

InitialContext::Shared& InitialContext::writable() {
    if (target_ || shared_->isMerged()) {
        throw OperationNotSupportedException{
            fmt::format("{} directory cannot be changed; open the file on its own to change it",
                        target_ ? "a redirected" : "a merged")};
    }
    return *shared_;
}

void InitialContext::bind(std::string_view name, const jms::ConnectionFactory& factory) {
    writable().change([&](const Directory& now) { return planInsert(now, fullName(name), toObject(factory)); });
}

void InitialContext::bind(std::string_view name, const jms::Destination& destination) {
    writable().change([&](const Directory& now) { return planInsert(now, fullName(name), toObject(destination)); });
}

void InitialContext::rebind(std::string_view name, const jms::ConnectionFactory& factory) {
    writable().change([&](const Directory& now) { return planRebind(now, fullName(name), toObject(factory)); });
}

void InitialContext::rebind(std::string_view name, const jms::Destination& destination) {
    writable().change([&](const Directory& now) { return planRebind(now, fullName(name), toObject(destination)); });
}

void InitialContext::unbind(std::string_view name) {
    writable().change([&](const Directory& now) { return planUnbind(now, fullName(name)); });
}

InitialContext InitialContext::createSubcontext(std::string_view name) {
    writable().change([&](const Directory& now) { return planInsert(now, fullName(name), std::nullopt); });
    return lookupContext(name);
}

void InitialContext::destroySubcontext(std::string_view name) {
    for (bool removedOne = true; removedOne;) { // It may be declared in several files.
        writable().change([&](const Directory& now) {
            Change change = planDestroySubcontext(now, fullName(name));
            removedOne = change.has_value();
            return change;
        });
    }
}

void InitialContext::reload() {
    shared_->reload();
}

InitialContext InitialContext::redirectedTo(const jms::ConnectionFactory& target) const {
    InitialContext context = *this;
    context.target_ = target;
    return context;
}

} // namespace orchard::jndi
