#pragma once

#include "pcf/commands.hpp"

namespace orchard::admin {

/// Makes the responses to a PCF command from the parts of its reply.
class PcfResponses {
public:
    /// `command` is null if the request could not be translated. A response has at most `longest` bytes.
    PcfResponses(const PcfCommand* command, std::size_t longest) : command_(command), longest_(longest) {}

    /// It may keep some for the next part. The last part gives at least one.
    std::vector<wire::pcf::Message> operator()(const Reply& part, bool isLast);

private:
    wire::pcf::Group parametersOf(const Record& row) const;
    std::optional<wire::pcf::Parameter> parameterOf(const Field& field) const;
    void addToLists(const Record& row);
    wire::Reason reasonOf(const Reply& failure) const;

    const PcfCommand* command_;
    std::size_t longest_;
    /// The latest row, which may turn out to be the last.
    std::optional<wire::pcf::Group> held_;
    /// One for each of the command's lists, with commas between its items.
    std::vector<std::string> lists_;
    std::size_t listed_ = 0;
};

} // namespace orchard::admin
