#pragma once

#include <orchard/qt/consumer.hpp>
