#include "tools/effects.hpp"
#include "tools/foreign_properties.hpp"
#include "tools/imported.hpp"

#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jndi/exceptions.hpp>

#include <algorithm>
#include <array>

namespace orchard::jndi {
namespace {

using api::Property;

struct Line {
    std::string value;
    /// `path:line`; empty if the file has no such line.
    std::string where;
};

/// One property of an object.
struct Address {
    Line code;
    Line content;
};

struct Reference {
    Line className;
    std::map<std::string, Address> addresses;
};

[[noreturn]] void fail(const std::string& where, const std::string& why) {
    throw ConfigurationException{fmt::format("{}: {}", where, why)};
}

/// Undoes the escapes of a Java properties file.
std::string unescaped(std::string_view text, const std::string& where) {
    std::string result;
    while (!text.empty()) {
        std::u16string units;
        for (; text.starts_with("\\u") && text.size() >= 6 && api::parseHex(text.substr(2, 4)); text.remove_prefix(6)) {
            units.push_back(static_cast<char16_t>(*api::parseHex(text.substr(2, 4))));
        }
        const auto decoded = api::utf16ToUtf8(units);
        if (!decoded || text.starts_with("\\u")) {
            fail(where, "a \\u escape is malformed");
        }
        result += *decoded;
        if (text.size() > 1 && text.front() == '\\') {
            const auto letter = std::string_view{"tnrf"}.find(text[1]);
            result += letter == std::string_view::npos ? text[1] : "\t\n\r\f"[letter];
            text.remove_prefix(2);
        } else if (!text.empty()) {
            result += text.front();
            text.remove_prefix(1);
        }
    }
    return result;
}

std::pair<std::string, std::string> splitEntry(std::string_view line, const std::string& where) {
    std::size_t end = 0;
    while (end < line.size() && std::string_view{"=: \t"}.find(line[end]) == std::string_view::npos) {
        end += line[end] == '\\' ? 2 : 1;
    }
    std::string_view value = api::trimmed(line.substr(std::min(end, line.size())));
    value = api::trimmed(value.substr(value.find_first_of("=:") == 0 ? 1 : 0));
    return {unescaped(line.substr(0, end), where), unescaped(value, where)};
}

/// Where the key's value belongs; null for the keys that say nothing of use. A name may hold slashes itself.
Line* slotFor(std::map<std::string, Reference>& references, const std::string& key, const std::string& where) {
    const std::string upper = api::upperCased(key);
    if (const auto mark = upper.rfind("/REFADDR/"); mark != std::string_view::npos) {
        const std::vector<std::string> levels = api::split(std::string_view{upper}.substr(mark), "/");
        if (levels.size() == 3) {
            Address& address = references[key.substr(0, mark)].addresses[levels[1]];
            return levels[2] == "TYPE" ? &address.code : levels[2] == "CONTENT" ? &address.content : nullptr;
        }
    }
    if (upper.ends_with("/CLASSNAME")) {
        return &references[key.substr(0, key.rfind('/'))].className;
    }
    if (!upper.ends_with("/FACTORYNAME") && upper.find("/FACTORYLOCATION") == std::string_view::npos) {
        fail(where, "this is no line of a .bindings file, whose keys are NAME/ClassName and NAME/RefAddr/...");
    }
    return nullptr;
}

std::map<std::string, Reference> readReferences(std::string_view text, const std::string& path) {
    std::map<std::string, Reference> references;
    const std::vector<std::string_view> lines = linesOf(text);
    const auto continues = [](std::string_view line) {
        return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
    };
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string where = fmt::format("{}:{}", path, i + 1);
        std::string line{api::trimmed(lines[i])};
        if (line.empty() || line.find_first_of("#!") == 0) {
            continue;
        }
        while (continues(lines[i]) && i + 1 < lines.size()) {
            line.pop_back();
            line += api::trimmed(lines[++i]);
        }
        const auto [key, value] = splitEntry(line, where);
        if (Line* slot = slotFor(references, key, where)) {
            if (!slot->where.empty() && slot->value != value) {
                fail(where,
                     fmt::format("{} has another value at {}; keep one of the two", api::quote(key), slot->where));
            }
            *slot = {value, where};
        }
    }
    return references;
}

/// Null for another vendor's class.
const TypeName* typeOfClass(std::string_view name) {
    for (const std::string_view prefix :
         {"com.ibm.mq.jms.MQXA", "com.ibm.mq.jms.MQ", "com.ibm.mq.jakarta.jms.MQXA", "com.ibm.mq.jakarta.jms.MQ"}) {
        if (api::startsWithIgnoringCase(name, prefix)) {
            return findType(name.substr(prefix.size()));
        }
    }
    return nullptr;
}

/// A topic's BROKERPUBQ and BROKERPUBQMGR are stored under codes that are not among their names.
std::string_view nameOfCode(std::string_view code, api::ObjectKind kind) {
    const auto is = [&](std::string_view other) {
        return kind == api::ObjectKind::Topic && api::equalsIgnoringCase(code, other);
    };
    return is("BPUBQ") ? "BROKERPUBQ" : is("BQM") ? "BROKERPUBQMGR" : code;
}

/// CONNOPT is text in the catalogue, so its numbers are turned back into a script's words here.
std::string connectOptionWord(const std::string& number) {
    static const std::map<std::string, std::string> words{
        {"1", "FASTPATH"}, {"2", "SERIALQM"}, {"4", "SERIALQSG"}, {"256", "SHARED"}, {"512", "ISOLATED"}};
    const auto found = words.find(number);
    return found == words.end() ? number : found->second;
}

/// What JMSAdmin stores for a property that the script left out.
std::string_view storedDefault(const api::PropertyInfo& property, api::ObjectKind kind) {
    if (property.key == Property::BrokerPubQ && kind == api::ObjectKind::Topic) {
        return "";
    }
    return property.key == Property::AsyncException ? "ASYNC_EXCEPTIONS_CONNECTIONBROKEN" : property.defaultValue;
}

class Converter {
public:
    Converter(const std::string& name, const TypeName& type, std::vector<std::string>& notes)
        : name_{name}, object_{&type}, notes_{notes} {}

    Object convert(const Reference& reference) {
        std::map<std::string, const Line*> contents;
        for (const auto& [index, address] : reference.addresses) {
            const auto& [code, content] = address;
            if (code.where.empty()) {
                refuse(content.where.empty() ? reference.className.where : content.where,
                       fmt::format("RefAddr/{} has no Type line; is the file cut short?", index));
            }
            const Line& first = *contents.try_emplace(code.value, &content).first->second;
            if (first.value != content.value) {
                refuse(code.where, api::quote(code.value) + " is given twice; keep one of the two");
            }
            read(address);
        }
        dropMirroredAddress(reference.className.where);
        keepBindIfItMatters();
        return object_;
    }

private:
    void read(const Address& address) {
        const std::string& code = address.code.value;
        const std::string& where = address.content.where;
        const api::ObjectKind kind = object_.type->kind;
        std::string value = address.content.value;
        std::erase(value, '\0');
        if (api::trimmed(value).empty() || (api::trimmed(value) == "null" && code.ends_with("CCDTURL")) ||
            isRedundantCode(code)) {
            return;
        }
        const auto stored = std::ranges::find(api::catalogue(), code, &api::PropertyInfo::storedName);
        if (!code.empty() && stored != api::catalogue().end() && stored->appliesTo(kind)) {
            if (!object_.settings.isSet(stored->key)) {
                set(*stored, value, where);
            }
        } else if (const api::PropertyInfo* property = api::findProperty(nameOfCode(code, kind), kind)) {
            set(*property, property->key == Property::ConnOpt ? connectOptionWord(value) : value, where);
        } else {
            readForeign(code, value, where);
        }
    }

    void readForeign(const std::string& code, const std::string& value, const std::string& where) {
        std::optional<std::string> remark;
        try {
            remark = leaveOut(object_.type->kind, code, value);
        } catch (const jms::IllegalArgumentException& error) {
            refuse(where, error.what());
        }
        if (!remark) {
            refuse(where, fmt::format("the code {} is unknown for a {}, and could change where messages go. If it does "
                                      "not, delete this line from a copy of the file and import that",
                                      api::quote(code), api::kindName(object_.type->kind)));
        }
        if (!remark->empty()) {
            note(where, *remark);
        }
    }

    /// Skips default values, because the file lists every property.
    void set(const api::PropertyInfo& property, const std::string& value, const std::string& where) {
        try {
            binds_ = binds_ || (property.key == Property::Transport && api::standardValue(property, value) == "BIND");
            if (api::standardValue(property, value) != storedDefault(property, object_.type->kind)) {
                object_.settings.set(property.key, value);
            }
            if (const std::string remark = noteOnSpelling(property, value, object_.settings); !remark.empty()) {
                note(where, remark);
            }
        } catch (const jms::IllegalArgumentException& error) {
            if (!neverActs(property) || property.key == Property::ProviderVersion) {
                refuse(where, error.what());
            }
            note(where, property.name() + " has an unknown value and no effect, and was left out");
        }
    }

    /// HOST and PORT repeat the first entry of the connection list, unless somebody has edited one of them.
    void dropMirroredAddress(const std::string& where) {
        api::Settings& settings = object_.settings;
        if (!settings.isSet(Property::ConnectionNameList)) {
            return;
        }
        api::Settings withoutList = settings;
        withoutList.clear(Property::ConnectionNameList);
        const bool namesHost = settings.isSet(Property::HostName) || settings.isSet(Property::Port);
        if (namesHost && withoutList.endpoints().front() != settings.endpoints().front()) {
            refuse(where, fmt::format("HOST and PORT are not the first address of CRSHOSTS, {}; make them agree",
                                      api::quote(settings.text(Property::ConnectionNameList))));
        }
        if (withoutList.endpoints() == settings.endpoints()) {
            settings = withoutList;
        } else {
            settings.clear(Property::HostName);
            settings.clear(Property::Port);
        }
    }

    /// Without TRANSPORT, a factory that names an address would use TCP.
    void keepBindIfItMatters() {
        constexpr std::array addresses{Property::HostName, Property::Port, Property::ConnectionNameList,
                                       Property::CcdtUrl};
        if (binds_ && std::ranges::any_of(addresses, [&](Property key) { return object_.settings.isSet(key); })) {
            object_.settings.set(Property::Transport, "BIND");
        }
    }

    [[noreturn]] void refuse(const std::string& where, const std::string& why) const {
        fail(where, fmt::format("{}: {}", api::quote(name_), why));
    }

    void note(const std::string& where, const std::string& text) {
        notes_.push_back(fmt::format("{}: {}: {}", where, api::quote(name_), text));
    }

    const std::string& name_;
    Object object_;
    bool binds_ = false;
    std::vector<std::string>& notes_;
};

} // namespace

void readBindingsFile(Imported& imported, std::string_view text, const std::string& path, const std::string& context) {
    for (const auto& [key, reference] : readReferences(text, path)) {
        const auto& [className, where] = reference.className;
        std::string name;
        try {
            name = joinName(context, key);
        } catch (const InvalidNameException& error) {
            fail(where.empty() ? path : where, error.what());
        }
        if (where.empty() || name == context) {
            fail(path, api::quote(key) + " has no NAME/ClassName line; is the file cut short?");
        }
        const TypeName* type = typeOfClass(className);
        if (type == nullptr) {
            imported.notes.push_back(fmt::format("{}: {} was left out: {} is no MQ connection factory, queue or topic",
                                                 where, api::quote(name), api::quote(className)));
            continue;
        }
        if (className.find(".MQXA") != std::string_view::npos) {
            imported.notes.push_back(
                fmt::format("{}: {} becomes a plain factory, because Orchard has no XA", where, api::quote(name)));
        }
        const auto [entry, isNew] =
            imported.entries.try_emplace(name, Converter{name, *type, imported.notes}.convert(reference), where);
        if (!isNew) {
            fail(where, fmt::format("{} is already defined at {}", api::quote(name), entry->second.where));
        }
    }
}

} // namespace orchard::jndi
