#pragma once

#include "damaged_log.hpp"

namespace orchard::store {

/// What can be read of format 1's table `recent`. A lost row may have been the last, so all beyond it is doubtful.
DamagedLog readDamagedRecent(const Pages& pages, PageNumber root);

} // namespace orchard::store
