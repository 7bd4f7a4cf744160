#pragma once

/// Marks what the shared library exports. Everything else in it is hidden.
#define ORCHARD_API __attribute__((visibility("default")))
/// Marks a private part of an exported class that no inline code uses.
#define ORCHARD_HIDDEN __attribute__((visibility("hidden")))
