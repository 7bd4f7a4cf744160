#pragma once

#include <api/message_data.hpp>
#include <match/selector.hpp>

namespace orchard::mq {

/// A received message as a selector sees it.
class SelectorFields final : public match::Fields {
public:
    SelectorFields(const api::MessageData& data, std::string_view topic) : data_{data}, topic_{topic} {}

    match::Value lookup(std::string_view identifier) const override;

private:
    std::optional<match::Value> findHeader(std::string_view identifier) const;

    const api::MessageData& data_;
    std::string_view topic_;
    mutable std::optional<std::string> messageId_;
    mutable std::optional<std::string> correlationId_;
};

} // namespace orchard::mq
