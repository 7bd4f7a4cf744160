#pragma once

#include <core/storage/store.hpp>

/// The two ends of a copy.
namespace orchard::store {

/// All that a store holds. Nobody can serve it while this lives.
class Contents {
public:
    virtual ~Contents() = default;

    /// Empty if the store does not say.
    virtual std::string queueManager() = 0;
    virtual std::int64_t countEntriesAndBodies() = 0;
    /// Gives each record, body and entry once. Throws core::StoreError at any damage.
    virtual void forEach(const std::function<void(core::Change)>& take) = 0;
};

using BatchWriter = std::function<void(const core::Batch&)>;
/// Gives a new store all that it is to hold. If it throws, no store is made.
using Filler = std::function<void(const BatchWriter&)>;

std::unique_ptr<Contents> contentsOfFolder(const std::string& path);
std::unique_ptr<Contents> contentsOfDatabase(const std::string& url, const std::string& queueManager);
void buildInFolder(const std::string& path, const Filler& fill);
void buildInDatabase(const std::string& url, const std::string& queueManager, const Filler& fill);

} // namespace orchard::store
