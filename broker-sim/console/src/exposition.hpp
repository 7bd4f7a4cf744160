#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace orchard::console {

/// A name that ends in `_total` is a counter, and any other a gauge.
struct Metric {
    std::string_view name;
    std::string_view help;
};

/// `name="value"`, with the value escaped. Bytes that are not UTF-8 become `%` and two digits.
std::string label(std::string_view name, std::string_view value);

/// Prometheus's text format. Samples may be added in any order.
class Exposition {
public:
    /// `labels` are joined by commas.
    void add(const Metric& metric, std::uint64_t value, std::string_view labels = {});
    void addSeconds(const Metric& metric, std::uint64_t microseconds);

    std::size_t size() const { return size_; }
    std::string finish();

private:
    void addText(const Metric& metric, std::string_view value, std::string_view labels);

    std::map<std::string_view, std::string> families_;
    std::size_t size_ = 0;
};

} // namespace orchard::console
