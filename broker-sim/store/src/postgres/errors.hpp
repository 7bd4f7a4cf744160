#pragma once

#include <api/text.hpp>
#include <core/storage/store.hpp>

namespace orchard::store::postgres {

/// It may work on a new connection. What became of the transaction is unknown.
class Interruption : public core::StoreError {
public:
    using StoreError::StoreError;
};

/// Another session has held a lock for too long.
class Blocked : public Interruption {
public:
    using Interruption::Interruption;
};

/// The server has found its own files damaged.
class DamagedPage : public core::StoreError {
public:
    using StoreError::StoreError;
};

/// libpq's messages have several.
inline std::string onOneLine(const char* message) {
    return api::joined(api::split(message != nullptr ? message : "", "\n"), " ");
}

} // namespace orchard::store::postgres
