#pragma once

#include "admin/reply.hpp"

namespace orchard::admin {

/// One command on its way. A long list takes many calls of next(), and anything may change between two of them.
class Execution {
public:
    virtual ~Execution() = default;

    /// Does a bounded amount of a list, or the whole of another command, and gives that part of the reply. The last
    /// part has the outcome. It has records too, unless the command waits for the network.
    virtual Reply next() = 0;
    virtual bool isFinished() const = 0;
    /// Its work goes on by itself in later turns, and next() gives empty parts until that has ended.
    virtual bool isWaiting() const = 0;
};

} // namespace orchard::admin
