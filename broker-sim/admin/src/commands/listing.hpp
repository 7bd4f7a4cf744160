#pragma once

#include "commands/job.hpp"

namespace orchard::admin {

/// What is known of one thing that is displayed, by heading. A heading that is absent does not apply to it.
using Row = std::map<std::string_view, std::string>;

/// Ends a display that has more to show than Job::mostRecords.
struct ListingFull {
    Reply reply;
};

/// Builds the reply to a DISPLAY command: filters rows by WHERE, and picks the headings that were asked for.
class Listing {
public:
    /// `title` is as in "queue status". Unless it is `brief`, a command that names no heading shows them all.
    Listing(const Job& job, int number, std::string_view title, bool brief);

    /// If the user may not display the object, this is false for a generic name, and else throws core::Refusal.
    bool mayShow(ObjectKind kind, std::string_view name, Right right = Right::Display) const;
    /// Whether the heading is shown or filtered by, so that a costly value is computed only when needed.
    bool needs(std::string_view heading) const;
    /// Throws ListingFull.
    void add(const Row& row);
    /// A record that is only text, and that no limit applies to.
    void addText(std::string text);
    /// An empty listing is a failure, with this message number unless it is 0.
    Reply finish(const Refusal& ifEmpty, int number = 0);

    /// Adds a few rows at most, and returns false at the end of the list.
    using Step = std::function<bool(Listing&)>;
    using Ending = std::function<Reply(Listing&)>;
    /// Takes one slice of the steps, and leaves the others in Job::rest. `ending` follows the last, and calls finish().
    Reply walk(Step step, Ending ending) &&;
    /// Counts work that is worth this many more steps.
    void spend(std::size_t steps) { steps_ += steps; }
    bool isSliceFull() const;

private:
    const Job& job_;
    Record title_;
    std::vector<const Heading*> shown_;
    Reply reply_;
    std::size_t records_ = 0;
    /// These two are of the present slice.
    std::size_t steps_ = 0;
    std::size_t bytes_ = 0;
};

/// The attributes of these kinds, after the given headings.
std::vector<Heading> withAttributes(std::vector<Heading> headings, const std::vector<ObjectKind>& kinds);
Row attributesRow(const Definition& definition);

/// Local time, under two headings. Both are blank for a time of 0.
void setMoment(Row& row, std::string_view dateHeading, std::string_view timeHeading, core::Millis time);
std::string yesIf(bool condition);

} // namespace orchard::admin
