#include <orchard/jndi/tools.hpp>

#include "tools/imported.hpp"

#include <api/catalogue.hpp>
#include <api/destination_data.hpp>
#include <api/text.hpp>
#include <api/text_decoder.hpp>
#include <api/text_file.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace orchard::jndi {
namespace {

namespace fs = std::filesystem;
using api::Property;

/// Java defines the format as ISO-8859-1, with \u escapes for other characters.
std::string bindingsText(const api::TextFile& file) {
    return api::TextDecoder{api::latin1Charset}.decode(file.encoded());
}

void readFile(Imported& imported, const std::string& path) {
    const api::TextFile file = api::readTextFile(path);
    if (api::trimmed(file.text).starts_with('{')) {
        throw ConfigurationException{path + " is JSON already; import takes a JMSAdmin script or a .bindings file"};
    }
    if (api::upperCased(file.text).find("/REFADDR/") != std::string::npos || path.ends_with(".bindings")) {
        readBindingsFile(imported, bindingsText(file), path, "");
    } else {
        runJmsAdminScript(imported, file.text, path);
    }
}

/// Each subfolder is a subcontext with a .bindings file of its own.
void readFolder(Imported& imported, const fs::path& folder) try {
    std::set<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
        if (entry.path().filename() == ".bindings") {
            files.insert(entry.path());
        }
    }
    for (const fs::path& file : files) {
        const std::string context = joinName("", file.lexically_relative(folder).parent_path().native());
        readBindingsFile(imported, bindingsText(api::readTextFile(file)), file, context);
    }
} catch (const InvalidNameException& error) {
    throw ConfigurationException{fmt::format("a subfolder of {}: {}", folder.native(), error.what())};
} catch (const fs::filesystem_error& error) {
    throw ConfigurationException{fmt::format("cannot read {}: {}", error.path1().native(), error.code().message())};
}

void checkEntry(const Imported& imported, const std::string& name, const Imported::Entry& entry) {
    const auto fail = [&](const std::string& why) {
        throw ConfigurationException{fmt::format("{}: {}: {}", entry.where, api::quote(name), why)};
    };
    const auto below = imported.entries.lower_bound(name + '/');
    const auto contextBelow = imported.contexts.lower_bound(name + '/');
    if (imported.contexts.contains(name) || (below != imported.entries.end() && relativeName(name, below->first)) ||
        (contextBelow != imported.contexts.end() && relativeName(name, *contextBelow))) {
        fail("this name is also a context; rename one of the two");
    }
    const api::ObjectKind kind = entry.object.type->kind;
    const api::Settings& settings = entry.object.settings;
    if (kind == api::ObjectKind::Factory) {
        return;
    }
    if (!settings.isSet(nameProperty(kind)) && !settings.isSet(Property::BrokerPubQ)) {
        fail(fmt::format("a {} needs a {} property", api::kindName(kind), api::describe(nameProperty(kind)).name()));
    }
    try {
        api::parseDestination(kind, settings.text(nameProperty(kind)));
    } catch (const jms::JMSException& error) {
        fail(error.what());
    }
}

/// The JSON is printed and will be checked in, so the password moves to the environment.
void withholdPassword(const std::string& name, Imported::Entry& entry, std::vector<std::string>& notes) {
    for (const Property key : {Property::Password, Property::SslKeyPassword}) {
        if (!entry.object.settings.isSet(key)) {
            continue;
        }
        std::string variable = api::upperCased(name) + "_" + api::describe(key).name();
        std::ranges::replace_if(variable, [](char c) { return (c < 'A' || c > 'Z') && (c < '0' || c > '9'); }, '_');
        entry.object.settings.set(key, variable, {.expression = "${" + variable + "}"});
        notes.push_back(
            fmt::format("{}: {}: the password was not copied; set {}", entry.where, api::quote(name), variable));
    }
}

/// Whether a destination sets the property, directly or in the URI that is its name.
bool hasOwn(const Object& object, Property key) {
    const api::ObjectKind kind = object.type->kind;
    return object.settings.isSet(key) ||
           api::parseDestination(kind, object.settings.text(nameProperty(kind))).settings.isSet(key);
}

/// In Java a destination does not inherit these from its factory, and in Orchard it does. So they are written out.
void keepOwnDefaults(Imported& imported) {
    for (const auto& [key, kind] : {std::pair{Property::WildcardFormat, api::ObjectKind::Topic},
                                    {Property::FailIfQuiesce, api::ObjectKind::Topic},
                                    {Property::FailIfQuiesce, api::ObjectKind::Queue}}) {
        const std::string_view standard = api::describe(key).defaultValue;
        bool aFactoryDiffers = false;
        for (const auto& [name, entry] : imported.entries) {
            const auto& [type, settings] = entry.object;
            aFactoryDiffers |= type->kind == api::ObjectKind::Factory && settings.text(key) != standard;
        }
        for (auto& [name, entry] : imported.entries) {
            if (aFactoryDiffers && entry.object.type->kind == kind && !hasOwn(entry.object, key)) {
                entry.object.settings.set(key, standard);
            }
        }
    }
}

/// Java's default for ASYNCEXCEPTION is not Orchard's, so it is written out.
void keepAsyncExceptions(Object& object) {
    if (object.type->kind == api::ObjectKind::Factory && !object.settings.isSet(Property::AsyncException)) {
        object.settings.set(Property::AsyncException, "ASYNC_EXCEPTIONS_CONNECTIONBROKEN");
    }
}

void noteOwnAnchor(const std::string& name, const Imported::Entry& entry, std::vector<std::string>& notes) {
    if (entry.object.type->kind == api::ObjectKind::Topic && hasOwn(entry.object, Property::BrokerPubQ)) {
        notes.push_back(
            fmt::format("{}: {}: Orchard obeys this topic's BROKERPUBQ, but IBM's client only its factory's. If Java "
                        "programs use the topic too, set it on their factories or remove it here",
                        entry.where, api::quote(name)));
    }
}

} // namespace

std::string noteOnSpelling(const api::PropertyInfo& property, std::string_view written, const api::Settings& settings) {
    const bool routes = property.key == Property::Topic || property.key == Property::ClientId ||
                        property.key == Property::TempTopicPrefix;
    if (!routes || written == settings.text(property.key)) {
        return {};
    }
    return fmt::format("{} became {}, but for JMSAdmin and Java programs the quotes or blanks around it are part of it",
                       property.name(), api::quote(settings.text(property.key)));
}

std::vector<std::string_view> linesOf(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
        text.remove_prefix(api::lineEndLength(text));
    }
    return lines;
}

Report importDirectory(const std::string& path) {
    Imported imported;
    try {
        std::error_code ignored;
        fs::is_directory(path, ignored) ? readFolder(imported, path) : readFile(imported, path);
    } catch (const api::FileError& error) {
        throw ConfigurationException{error.what()};
    }
    if (imported.entries.empty()) {
        imported.notes.push_back(path + " defines no MQ connection factory, queue or topic");
        throw ConfigurationException{api::joined(imported.notes, "\n")};
    }
    for (const auto& [name, entry] : imported.entries) {
        checkEntry(imported, name, entry);
    }
    keepOwnDefaults(imported);
    std::vector<Member> members;
    for (auto& [name, entry] : imported.entries) {
        keepAsyncExceptions(entry.object);
        withholdPassword(name, entry, imported.notes);
        noteOwnAnchor(name, entry, imported.notes);
        members.emplace_back(name, formatObject(entry.object, "  "));
    }
    for (const std::string& context : imported.contexts) {
        const auto below = imported.entries.lower_bound(context + '/');
        if (below == imported.entries.end() || !relativeName(context, below->first)) {
            members.emplace_back(context, "{}");
        }
    }
    return {.output = formatFile(members), .notes = std::move(imported.notes)};
}

} // namespace orchard::jndi
