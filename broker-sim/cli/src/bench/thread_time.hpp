#pragma once

#include <set>
#include <string>

namespace orchard::cli {

/// Measures the CPU time of the calling thread and of all the threads that start after it is made.
class ThreadTime {
public:
    ThreadTime();
    /// Threads that have ended are left out.
    double seconds() const;

private:
    std::set<std::string> others_;
};

} // namespace orchard::cli
