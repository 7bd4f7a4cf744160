#include <store/postgres.hpp>

namespace orchard::store {

bool isDatabaseUrl(std::string_view text) {
    return text.starts_with("postgresql://") || text.starts_with("postgres://");
}

} // namespace orchard::store
