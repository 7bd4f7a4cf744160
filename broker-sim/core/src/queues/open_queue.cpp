#include "core/queues/open_queue.hpp"

namespace orchard::core {

OpenQueue::OpenQueue(std::shared_ptr<Queue> queue, Use use) : queue_(std::move(queue)), use_(use) {
    QueueStatus& status = queue_->status();
    if (use_.input && use_.isHandle && (status.isOpenExclusively || (use_.exclusive && status.inputHandles > 0))) {
        throw Refusal(Reason::ObjectInUse, "queue {} is already open for input, and not shared; see SHARE and DEFSOPT",
                      queue_->name());
    }
    status.isOpenExclusively = status.isOpenExclusively || use_.exclusive;
    status.inputHandles += use_.input ? 1 : 0;
    status.outputHandles += use_.output ? 1 : 0;
    status.handles += use_.isHandle ? 1 : 0;
    if (use_.input && status.inputHandles == 1) {
        queue_->services().attendanceChanged(*queue_);
    }
}

OpenQueue::~OpenQueue() {
    if (queue_) {
        QueueStatus& status = queue_->status();
        status.isOpenExclusively = status.isOpenExclusively && !use_.exclusive;
        status.inputHandles -= use_.input ? 1 : 0;
        status.outputHandles -= use_.output ? 1 : 0;
        status.handles -= use_.isHandle ? 1 : 0;
        queue_->lowerWatermarkIfIdle();
        if (use_.input && status.inputHandles == 0) {
            queue_->services().attendanceChanged(*queue_);
        }
    }
}

} // namespace orchard::core
