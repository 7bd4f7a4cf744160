#pragma once

#include <core/storage/store.hpp>

namespace orchard::store {

/// Opens the store in a data folder, making both if need be, and holds the folder until the store is destroyed.
/// Throws core::StoreError if another store holds it, if its format is newer or if its log is damaged.
std::unique_ptr<core::Store> openStore(const std::string& folder);

} // namespace orchard::store
