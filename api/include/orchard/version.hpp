#pragma once

/// The version of these headers. jms::ConnectionMetaData gives that of the library in use.
#define ORCHARD_VERSION_MAJOR 1
#define ORCHARD_VERSION_MINOR 1
#define ORCHARD_VERSION_PATCH 0
