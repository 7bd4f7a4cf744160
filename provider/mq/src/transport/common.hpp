#pragma once

#include <common/errors.hpp>
#include <common/naming.hpp>
#include <common/polling.hpp>

namespace orchard::mq {

using namespace common;

} // namespace orchard::mq
