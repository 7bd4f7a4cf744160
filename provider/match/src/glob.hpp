#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::match {

inline bool isContinuationByte(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// Reads a text one UTF-8 character at a time. Malformed text is cut up too, never refused.
class Characters {
public:
    explicit Characters(std::string_view text) : rest_(text) {}
    bool atEnd() const { return rest_.empty(); }
    std::string_view take() {
        std::size_t size = 1;
        while (size < rest_.size() && isContinuationByte(rest_[size])) {
            ++size;
        }
        const std::string_view character = rest_.substr(0, size);
        rest_.remove_prefix(size);
        return character;
    }

private:
    std::string_view rest_;
};

/// Reads a topic string one level at a time.
class Levels {
public:
    explicit Levels(std::string_view topic) : rest_(topic), atEnd_(topic.empty()) {}
    bool atEnd() const { return atEnd_; }
    std::string_view take() {
        const std::string_view level = rest_.substr(0, rest_.find('/'));
        atEnd_ = level.size() == rest_.size();
        rest_.remove_prefix(std::min(level.size() + 1, rest_.size()));
        return level;
    }

private:
    std::string_view rest_;
    bool atEnd_;
};

/// A pattern over characters or levels: what LIKE and both wildcard schemes compile to.
class Glob {
public:
    void addLiteral(std::string_view unit) { steps_.push_back({Kind::Literal, std::string(unit)}); }
    void addAnyOne() { steps_.push_back({Kind::AnyOne, {}}); }
    void addAnyRun() { steps_.push_back({Kind::AnyRun, {}}); }

    /// After a mismatch only the latest run is lengthened, since it can match whatever an earlier one could. So
    /// matching takes at most pattern x input steps, and allocates nothing.
    template <class Reader>
    bool matches(Reader input) const {
        std::size_t next = 0;
        std::size_t afterRun = 0;
        Reader runEnd = input;
        while (!input.atEnd()) {
            if (isRun(next)) {
                afterRun = ++next;
                if (afterRun == steps_.size()) {
                    return true;
                }
                runEnd = input;
            } else if (next < steps_.size() && accepts(steps_[next], input.take())) {
                ++next;
            } else if (afterRun == 0) {
                return false;
            } else {
                runEnd.take();
                input = runEnd;
                next = afterRun;
            }
        }
        while (isRun(next)) {
            ++next;
        }
        return next == steps_.size();
    }

private:
    enum class Kind { Literal, AnyOne, AnyRun };
    struct Step {
        Kind kind;
        std::string unit;
    };

    static bool accepts(const Step& step, std::string_view unit) {
        return step.kind == Kind::AnyOne || step.unit == unit;
    }
    bool isRun(std::size_t index) const { return index < steps_.size() && steps_[index].kind == Kind::AnyRun; }

    std::vector<Step> steps_;
};

} // namespace orchard::match
