#pragma once

#include "tenure.hpp"

namespace orchard::store::postgres {

/// An owner's connection, which is made again whenever it fails. A new one is used only if its database still has this
/// owner and all that it has confirmed. For one thread at a time.
class Link {
public:
    enum class Job { Renewing, Committing, Reading };

    /// `interrupt` may end any wait. So does the end of the tenure.
    Link(Tenure& tenure, Job job, std::unique_ptr<Connection> connection = {}, Interrupt interrupt = [] {});
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;

    /// Repeats the work until it is not interrupted. Any core::StoreError but a reader's DamagedPage ends the tenure.
    void run(const std::function<void(Connection&)>& work);

private:
    void persist(const std::function<void(Connection&)>& work);
    void open(std::chrono::milliseconds silence);
    Patience patience(std::chrono::milliseconds silence) const;

    Tenure& tenure_;
    Job job_;
    Interrupt interrupt_;
    std::unique_ptr<Connection> connection_;
    int breaksAtOpening_ = 0;
};

} // namespace orchard::store::postgres
