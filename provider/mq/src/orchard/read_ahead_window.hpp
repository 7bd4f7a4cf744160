#pragma once

#include "transport/common.hpp"

namespace orchard::mq {

/// Measures how fast an application works through a consumer's messages, and so how many to read ahead. Time spent
/// waiting for messages does not count, or a slow network would shrink the window that is there to hide it.
class ReadAheadWindow {
public:
    static constexpr std::int32_t firstWindow = 128;
    static constexpr std::int32_t largestWindow = 2048;

    /// The application is given a message.
    void noteTaken();
    /// It has finished all that it had.
    void noteIdle();
    /// It has been too slow for its window, which starts again from one.
    void restart() { window_ = 1; }

    std::int32_t size() const { return window_; }
    /// 0 until it is known.
    std::int64_t microsecondsEach() const { return microsecondsEach_; }

private:
    void measure(Deadline now);

    std::int32_t window_ = firstWindow;
    std::int64_t microsecondsEach_ = 0;
    std::optional<Deadline> busySince_;
    /// These two are since the last measurement.
    Clock::duration busy_{};
    std::int32_t finished_ = 0;
};

} // namespace orchard::mq
