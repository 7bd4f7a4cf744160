#pragma once

#include <orchard/jms/connection_factory.hpp>
#include <orchard/jms/destination.hpp>
#include <orchard/jndi/exceptions.hpp>

#include <optional>

namespace orchard::jndi {

enum class EntryType { ConnectionFactory, Queue, Topic, Context };

/// One name in a listing.
struct Entry {
    std::string name;
    EntryType type;

    bool operator==(const Entry&) const = default;
};

/// A JSON file, or a folder of them, that names factories and destinations; or a subcontext of one.
///
/// The files are read and checked by the constructor, and again by reload() and by every change. `${...}` is
/// read at each lookup. Copies and subcontexts share what was read. Safe from any thread.
class ORCHARD_API InitialContext {
public:
    /// Throws ConfigurationException, with file, line and binding, for any mistake in the directory.
    explicit InitialContext(const std::string& path);
    /// Merges two directories property by property. The result cannot be changed.
    InitialContext(const std::string& base, const std::string& overlay);
    /// The same for any number: each path is an overlay for those before it.
    static InitialContext merged(const std::vector<std::string>& paths);

    /// T is jms::ConnectionFactory, jms::Topic, jms::Queue, jms::Destination, or Context for a subcontext.
    /// Throws NameNotFoundException, or another NamingException if the binding is of another type or has a mistake.
    template <class T>
    T lookup(std::string_view name) const {
        if constexpr (std::same_as<T, jms::ConnectionFactory>) {
            return lookupFactory(name);
        } else if constexpr (std::same_as<T, InitialContext>) {
            return lookupContext(name);
        } else if constexpr (std::same_as<T, jms::Destination>) {
            return lookupDestination(name, std::nullopt);
        } else {
            static_assert(std::same_as<T, jms::Topic> || std::same_as<T, jms::Queue>,
                          "a directory holds factories, topics, queues and subcontexts");
            return lookupDestination(name, std::same_as<T, jms::Topic> ? EntryType::Topic : EntryType::Queue)
                .template as<T>();
        }
    }

    /// Nothing if the name is not bound.
    std::optional<EntryType> typeOf(std::string_view name) const;
    /// What lies directly in this context or the named subcontext, sorted by name.
    std::vector<Entry> list(std::string_view name = {}) const;
    /// The factories and destinations at any depth, sorted, by names that lookup() takes.
    std::vector<Entry> listAll() const;

    // Each change is atomic and on disk when it returns. It keeps the rest of the file as it was written, and
    // what other writers have changed meanwhile. Missing subcontexts are implied.
    void bind(std::string_view name, const jms::ConnectionFactory& factory);
    void bind(std::string_view name, const jms::Destination& destination);
    void rebind(std::string_view name, const jms::ConnectionFactory& factory);
    void rebind(std::string_view name, const jms::Destination& destination);
    /// Does nothing if the name is not bound.
    void unbind(std::string_view name);
    InitialContext createSubcontext(std::string_view name);
    /// The subcontext must be empty.
    void destroySubcontext(std::string_view name);

    /// Reads the files again. If they have a mistake it throws, and what was read before stays in use.
    void reload();

    /// A view whose factories take their address, TLS and login from `target` and keep all else. The properties
    /// that it replaces are never evaluated, so production secrets need not be present. It cannot be changed.
    InitialContext redirectedTo(const jms::ConnectionFactory& target) const;

private:
    class ORCHARD_HIDDEN Shared;

    ORCHARD_HIDDEN explicit InitialContext(std::shared_ptr<Shared> shared);

    jms::ConnectionFactory lookupFactory(std::string_view name) const;
    jms::Destination lookupDestination(std::string_view name, std::optional<EntryType> type) const;
    InitialContext lookupContext(std::string_view name) const;
    ORCHARD_HIDDEN std::string fullName(std::string_view name) const;
    ORCHARD_HIDDEN Shared& writable();

    std::shared_ptr<Shared> shared_;
    std::string prefix_;
    std::optional<jms::ConnectionFactory> target_;
};

using Context = InitialContext;

} // namespace orchard::jndi
