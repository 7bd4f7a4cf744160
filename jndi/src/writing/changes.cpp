#include "writing/changes.hpp"

#include "reading/resolve.hpp"
#include "writing/json_edit.hpp"
#include "writing/safe_file.hpp"

#include <api/text.hpp>
#include <orchard/jndi/exceptions.hpp>

#include <algorithm>
#include <filesystem>

namespace orchard::jndi {
namespace {

using api::Property;

constexpr std::string_view newFileName = "bindings.json";
constexpr int maxAttempts = 5;

PendingFile draftOf(const SourceFile& file) {
    return {file.path, file.content};
}

const SourceFile* findFile(const Directory& directory, const std::string& path) {
    const auto file = std::ranges::find(directory.files, path, &SourceFile::path);
    return file == directory.files.end() ? nullptr : &*file;
}

void requireFree(const Directory& directory, const std::string& name) {
    if (name.empty()) {
        throw InvalidNameException{"a binding or subcontext needs a name that is not empty"};
    }
    if (directory.contexts.contains(name)) {
        throw NameAlreadyBoundException{fmt::format("{} is a subcontext in {}", api::quote(name), directory.title)};
    }
    for (std::string taken = name; !taken.empty(); taken = parentName(taken)) {
        if (const auto binding = directory.bindings.find(taken); binding != directory.bindings.end()) {
            throw NameAlreadyBoundException{
                fmt::format("{} is already bound at {}{}", api::quote(taken), binding->second.parts.front().where(),
                            taken == name ? "; rebind replaces a binding" : ", so it is no subcontext")};
        }
    }
}

PendingFile remove(const Place& place) {
    if (place.parent == nullptr) {
        return {place.file->path, std::nullopt};
    }
    PendingFile draft = draftOf(*place.file);
    removeMember(draft.content->text, *place.parent, *place.json);
    return draft;
}

/// Whether what is written for a property, or inherited, already gives what is wanted.
bool alreadyGives(const Binding& binding, const Values& values, Property key, const api::Settings& wanted) {
    const auto value = values.find(key);
    if (value == values.end()) {
        return !wanted.isSet(key);
    }
    if (wanted.isSet(key) && !wanted.origin(key)->expression.empty()) {
        return expressionAt(api::describe(key), value->second).text() == wanted.origin(key)->expression;
    }
    try {
        const api::Settings present = resolve(binding, {*value});
        return present.isSet(key) == wanted.isSet(key) && present.text(key) == wanted.text(key);
    } catch (const ConfigurationException&) {
        return false;
    }
}

/// In the text of one binding's object. No `json` removes the member.
void setMember(std::string& text, api::ObjectKind kind, Property key, const std::optional<std::string>& json) {
    const api::Json object = api::parseJson(text, "");
    const auto member = std::ranges::find_if(object.children, [&](const api::Json& child) {
        return api::findProperty(child.key, kind) == &api::describe(key);
    });
    if (member == object.children.end()) {
        appendMember(text, object, api::describe(key).name(), json.value());
    } else if (json) {
        replaceValue(text, *member, *json);
    } else {
        removeMember(text, object, *member);
    }
}

/// Touches only the properties that differ, so that comments, `like` and `${...}` survive.
std::string updatedText(const Binding& binding, const api::Settings& wanted) {
    const Place& place = binding.parts.front();
    std::string text = place.file->content.text.substr(place.json->begin, place.json->end - place.json->begin);
    const Values present = binding.effectiveValues();
    const Values inherited = binding.like != nullptr ? binding.like->effectiveValues() : Values{};
    for (const api::PropertyInfo& property : api::catalogue()) {
        const Property key = property.key;
        if (alreadyGives(binding, present, key, wanted)) {
            continue;
        }
        std::optional<std::string> json;
        if (wanted.isSet(key) || inherited.contains(key)) {
            json = wanted.isSet(key) ? formatValue(wanted, key) : "null";
        }
        setMember(text, binding.type->kind, key, json);
    }
    return text;
}

/// Catches a writer that takes no lock, such as an editor.
bool changedOnDisk(const Directory& directory, const std::string& path) {
    const SourceFile* file = findFile(directory, path);
    std::error_code error;
    if (!std::filesystem::exists(path, error)) {
        return file != nullptr;
    }
    return file == nullptr || api::readTextFile(path).text != file->content.text;
}

bool holdsPassword(const Directory& directory, const std::string& path) {
    return std::ranges::any_of(directory.bindings, [&](const auto& entry) {
        return entry.second.parts.front().file->path == path &&
               (entry.second.values.contains(Property::Password) ||
                entry.second.values.contains(Property::SslKeyPassword));
    });
}

void write(const Directory& result, const PendingFile& change) {
    if (!change.content) {
        deleteFile(change.path);
        return;
    }
    const std::string bytes = change.content->encoded();
    if (bytes.size() > api::maxTextFileSize) {
        throw NamingException{fmt::format("cannot write {}: it would be too large to be read again", change.path)};
    }
    replaceFile(change.path, bytes, holdsPassword(result, change.path));
}

} // namespace

Object toObject(const jms::ConnectionFactory& factory) {
    Object object{&plainType(api::ObjectKind::Factory), api::FactoryAccess::settings(factory)};
    for (const Property key : object.settings.properties()) {
        // In code a relative file name starts at the working directory; in JSON it would not.
        if (api::describe(key).rule.kind == api::ValueRule::Kind::File &&
            object.settings.origin(key)->expression.empty()) {
            if (const std::string path = api::pathOfFileUrl(object.settings.text(key)); !path.starts_with('/')) {
                object.settings.set(key, std::filesystem::absolute(path).native());
            }
        }
    }
    return object;
}

Object toObject(const jms::Destination& destination) {
    const api::DestinationData& data = api::DestinationAccess::data(destination);
    if (data.temporary || api::trimmed(data.name) != data.name) {
        throw NamingException{
            fmt::format("cannot bind {}: {}", api::quote(destination.toString()),
                        data.temporary ? "it is temporary" : "a directory drops the blanks around a name")};
    }
    const bool looksLikeUri = data.name.find("://") != std::string::npos;
    Object object{&plainType(data.kind), data.settings};
    object.settings.set(nameProperty(data.kind),
                        looksLikeUri ? api::formatUri({.kind = data.kind, .name = data.name}) : data.name);
    return object;
}

Change planInsert(const Directory& directory, const std::string& name, const std::optional<Object>& object) {
    requireFree(directory, name);
    std::string home = parentName(name);
    const auto isSpelledOut = [&](const std::string& context) {
        const auto found = directory.contexts.find(context);
        return found != directory.contexts.end() && (!found->second.places.empty() || !found->second.folder.empty());
    };
    while (!home.empty() && !isSpelledOut(home)) {
        home = parentName(home);
    }
    const Subcontext& context = directory.contexts.at(home);
    PendingFile draft;
    api::Json emptyObject;
    if (context.places.empty()) {
        const std::string path = context.folder.empty()
                                     ? directory.files.front().path
                                     : (std::filesystem::path{context.folder} / newFileName).native();
        const SourceFile* blank = findFile(directory, path);
        draft = blank != nullptr ? draftOf(*blank) : PendingFile{path, api::TextFile{}};
        std::string& text = draft.content->text;
        const std::string lineEnd{lineEndOf(text)};
        text += (text.empty() || text.ends_with('\n') ? "" : lineEnd) + "{}" + lineEnd;
        emptyObject = api::parseJson(text, path);
    } else {
        draft = draftOf(*context.places.front().file);
    }
    const api::Json& parent = context.places.empty() ? emptyObject : *context.places.front().json;
    std::string& text = draft.content->text;
    appendMember(text, parent, *relativeName(home, name),
                 object ? formatObject(*object, memberIndent(text, parent), lineEndOf(text)) : "{}");
    return draft;
}

Change planRebind(const Directory& directory, const std::string& name, const Object& object) {
    const auto found = directory.bindings.find(name);
    if (found == directory.bindings.end()) {
        return planInsert(directory, name, object);
    }
    const Binding& binding = found->second;
    const Place& place = binding.parts.front();
    PendingFile draft = draftOf(*place.file);
    std::string& text = draft.content->text;
    replaceValue(text, *place.json,
                 binding.type->kind == object.type->kind
                     ? updatedText(binding, object.settings)
                     : formatObject(object, indentAt(text, place.json->begin), lineEndOf(text)));
    return text == place.file->content.text ? Change{} : draft;
}

Change planUnbind(const Directory& directory, const std::string& name) {
    if (directory.contexts.contains(name)) {
        throw NamingException{api::quote(name) + " is a subcontext; destroySubcontext removes one"};
    }
    const auto binding = directory.bindings.find(name);
    return binding == directory.bindings.end() ? Change{} : remove(binding->second.parts.front());
}

Change planDestroySubcontext(const Directory& directory, const std::string& name) {
    if (name.empty() || directory.bindings.contains(name)) {
        throw NamingException{api::quote(name) + " is not a subcontext; unbind removes a binding"};
    }
    const auto context = directory.contexts.find(name);
    if (context == directory.contexts.end()) {
        return std::nullopt;
    }
    const auto isBelow = [&](const auto& entry) { return relativeName(name, entry.first).has_value(); };
    if (std::ranges::any_of(directory.bindings, isBelow) || std::ranges::any_of(directory.contexts, isBelow)) {
        throw ContextNotEmptyException{fmt::format("the subcontext {} is not empty", api::quote(name))};
    }
    if (!context->second.folder.empty()) {
        throw OperationNotSupportedException{
            fmt::format("the subcontext {} is the folder {}, which may hold other files; remove it by hand",
                        api::quote(name), context->second.folder)};
    }
    return context->second.places.empty() ? Change{} : remove(context->second.places.front());
}

std::shared_ptr<const Directory> applyChange(const std::string& path,
                                             const std::function<Change(const Directory&)>& plan) try {
    const WriterLock lock{path};
    for (int attempt = 0; attempt < maxAttempts; ++attempt) {
        const auto before = std::make_shared<Directory>();
        loadDirectory(*before, {path});
        before->throwIfProblems();
        const Change change = plan(*before);
        if (!change) {
            return before;
        }
        const auto after = std::make_shared<Directory>();
        loadDirectory(*after, {path}, &*change);
        if (!after->problems.empty()) {
            throw NamingException{"the change is refused, because it would leave a mistake: " +
                                  after->problems.front()};
        }
        if (!changedOnDisk(*before, change->path)) {
            write(*after, *change);
            return after;
        }
    }
    throw NamingException{fmt::format("cannot write {}: another program keeps changing it", path)};
} catch (const api::FileError& error) {
    throw NamingException{error.what()};
}

} // namespace orchard::jndi
