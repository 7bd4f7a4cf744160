#include <orchard/jndi/tools.hpp>

#include "reading/resolve.hpp"
#include "tools/effects.hpp"
#include "writing/format.hpp"

#include <api/amqp_settings.hpp>
#include <api/ccdt.hpp>
#include <api/text.hpp>
#include <fmt/core.h>

#include <cerrno>
#include <set>
#include <system_error>

#include <unistd.h>

namespace orchard::jndi {
namespace {

using api::Property;

constexpr std::string_view mask = "********";

bool speaksAmqp(const api::Settings& settings) {
    return settings.text(Property::Provider) == "amqp";
}

/// Why a property that is set does nothing on this object; empty if it acts.
std::string whyNoEffect(const api::PropertyInfo& property, api::ObjectKind kind, const api::Settings& settings) {
    const bool hostOrPort = property.key == Property::HostName || property.key == Property::Port;
    if (neverActs(property)) {
        return explanation(property);
    }
    if (property.key == Property::WildcardFormat && kind == api::ObjectKind::Queue) {
        return "A queue has no wildcards.";
    }
    if (property.key == Property::Anchors && !speaksAmqp(settings)) {
        return "A queue manager has its own topic objects.";
    }
    if (settings.isSet(Property::CcdtUrl)) {
        return hostOrPort || property.key == Property::ConnectionNameList ? "CCDTURL gives the addresses." : "";
    }
    if (property.effect == api::Effect::ActsOverTcp && settings.isSet(Property::Transport) &&
        settings.choice<api::Transport>(Property::Transport) == api::Transport::Bind) {
        return "TRANSPORT is BIND.";
    }
    return hostOrPort && settings.isSet(Property::ConnectionNameList) ? "CONNECTIONNAMELIST gives the addresses." : "";
}

/// Goes through the bindings that can be looked up, and gathers what it finds.
class Inspection {
public:
    explicit Inspection(const std::vector<std::string>& paths) {
        try {
            loadDirectory(directory_, paths);
            report_.errors = directory_.problems;
        } catch (const ConfigurationException& error) {
            report_.errors = api::split(error.what(), "\n");
        }
        if (!report_.errors.empty()) {
            directory_.bindings.clear();
        }
    }

    Report check() {
        forEachBinding([this](const Binding& binding, const Values& values, const api::Settings& settings) {
            for (const auto& [key, place] : values) {
                checkProperty(binding, api::describe(key), place, settings);
            }
        });
        if (report_.errors.empty()) {
            const std::size_t count = directory_.bindings.size();
            report_.output = fmt::format("{} binding{}, no mistakes\n", count, count == 1 ? "" : "s");
        }
        return report_;
    }

    Report show() {
        std::vector<Member> members;
        forEachBinding([&](const Binding& binding, const Values& values, const api::Settings& settings) {
            Object object{binding.type};
            for (const Property key : settings.properties()) {
                const api::PropertyInfo& property = api::describe(key);
                const bool secret = property.rule.kind == api::ValueRule::Kind::Secret ||
                                    expressionAt(property, values.at(key)).readsFile();
                object.settings.set(key, settings.text(key), {.expression = std::string{secret ? mask : ""}});
            }
            members.emplace_back(binding.name, formatObject(object, "  "));
        });
        if (!members.empty() || report_.errors.empty()) {
            report_.output = formatFile(members);
        }
        return report_;
    }

private:
    template <class Visit>
    void forEachBinding(const Visit& visit) {
        for (const auto& [name, binding] : directory_.bindings) {
            try {
                const Values values = binding.effectiveValues();
                if (binding.type->kind != api::ObjectKind::Factory && isComplete(binding)) {
                    resolveDestination(binding, values);
                }
                visit(binding, values, resolve(binding, values));
            } catch (const ConfigurationException& error) {
                report_.errors.emplace_back(error.what());
            }
        }
    }

    /// A value that several bindings inherit gets only one note.
    void note(const Binding& binding, const Place& place, const std::string& text) {
        if (noted_.emplace(place.json, text).second) {
            report_.notes.push_back(place.message(binding.name, text));
        }
    }

    void checkProperty(const Binding& binding, const api::PropertyInfo& property, const Place& place,
                       const api::Settings& settings) {
        if (!settings.isSet(property.key)) {
            return;
        }
        if (const std::string why = api::whyNotOnAmqp(property.key, settings); speaksAmqp(settings) && !why.empty()) {
            report_.errors.push_back(place.message(binding.name, why));
            return;
        }
        if (property.key == Property::BrokerPubQ && speaksAmqp(settings)) {
            checkAnchor(binding, place, settings);
        }
        if (const std::string why = whyNoEffect(property, binding.type->kind, settings); !why.empty()) {
            note(binding, place, fmt::format("{} has no effect. {}", property.name(), why));
            return;
        }
        if (property.rule.kind != api::ValueRule::Kind::File) {
            return;
        }
        // This is only a note, because the file may exist only on the machine where the program runs.
        if (::access(api::pathOfFileUrl(settings.text(property.key)).c_str(), R_OK) != 0) {
            const std::string cause = std::generic_category().message(errno);
            note(binding, place, fmt::format("the file of {} cannot be read here: {}", property.name(), cause));
        } else if (property.key == Property::CcdtUrl) {
            checkCcdt(binding, place, settings);
        }
    }

    void checkAnchor(const Binding& binding, const Place& place, const api::Settings& settings) {
        const std::string object = settings.text(Property::BrokerPubQ);
        if (object != api::describe(Property::BrokerPubQ).defaultValue &&
            !api::parseAnchors(settings.text(Property::Anchors)).contains(object)) {
            report_.errors.push_back(place.message(
                binding.name, fmt::format("ANCHORS lacks {}, which BROKERPUBQ names", api::quote(object))));
        }
    }

    void checkCcdt(const Binding& binding, const Place& place, const api::Settings& settings) {
        try {
            api::chooseChannels(api::loadCcdt(settings.text(Property::CcdtUrl)), settings.text(Property::QManager));
            if (settings.text(Property::Channel) != api::describe(Property::Channel).defaultValue) {
                throw jms::JMSException{"CHANNEL is set too, but the table gives the channel; remove one of the two"};
            }
        } catch (const jms::JMSException& error) {
            report_.errors.push_back(place.message(binding.name, std::string{"CCDTURL: "} + error.what()));
        }
    }

    Directory directory_;
    Report report_;
    std::set<std::pair<const api::Json*, std::string>> noted_;
};

} // namespace

Report checkDirectory(const std::vector<std::string>& paths) {
    return Inspection{paths}.check();
}

Report showDirectory(const std::vector<std::string>& paths) {
    return Inspection{paths}.show();
}

} // namespace orchard::jndi
