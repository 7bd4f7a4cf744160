#pragma once

#include "connection_options.hpp"

namespace orchard::cli {

struct BenchOptions {
    ConnectionOptions connection;
    std::string workload;
    std::chrono::duration<double> length{10};
    /// The addresses of other queue managers, separated by commas.
    std::string peers;
    bool noReadAhead = false;
    bool noAsyncPut = false;
    int idleConnections = 0;
    int otherSubscriptions = 0;

    bool operator==(const BenchOptions&) const = default;
};

/// Runs a workload. The last line of its output is the figure alone.
void bench(const BenchOptions& options);
/// A line for each, for the help text.
std::string describeWorkloads();

} // namespace orchard::cli
