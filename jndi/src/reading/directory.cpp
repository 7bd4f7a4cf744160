#include "reading/directory.hpp"

#include <api/text.hpp>
#include <orchard/jndi/exceptions.hpp>

#include <filesystem>
#include <set>

namespace orchard::jndi {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxProblems = 100;

/// Finds the files of one layer: the base, or an overlay.
class LayerReader {
public:
    LayerReader(Directory& directory, int layer, const PendingFile* pending)
        : directory_{directory}, layer_{layer}, pending_{pending} {}

    void read(const std::string& path) {
        std::error_code error;
        if (fs::is_directory(path, error)) {
            readFolder(path, "");
        } else {
            readFile(path, "");
        }
    }

private:
    void readFile(const fs::path& path, const std::string& context) {
        const bool isPending = pending_ != nullptr && path == pending_->path;
        if (isPending && !pending_->content) {
            return;
        }
        SourceFile& file = directory_.files.emplace_back(SourceFile{.path = path});
        try {
            file.content = isPending ? *pending_->content : api::readTextFile(path);
            file.root = api::parseJson(file.content.text, file.path);
        } catch (const api::FileError& error) {
            directory_.report(error.what());
            return;
        }
        file.folder = fs::absolute(path).parent_path();
        collectNames(directory_, file, layer_, context, path.stem());
    }

    std::set<fs::path> entriesOf(const fs::path& folder) const {
        std::set<fs::path> entries{fs::directory_iterator{folder}, fs::directory_iterator{}};
        if (pending_ != nullptr && folder / fs::path{pending_->path}.filename() == pending_->path) {
            entries.emplace(pending_->path);
        }
        // Hidden entries belong to editors, to version control or to a mounted volume.
        std::erase_if(entries, [](const fs::path& entry) { return entry.filename().native().starts_with('.'); });
        return entries;
    }

    void readFolder(const fs::path& folder, const std::string& context) {
        try {
            if (!visited_.insert(fs::canonical(folder)).second) {
                directory_.report(folder.native() + ": a link leads to this folder a second time; remove the link");
                return;
            }
            addSubcontext(directory_, context).folder = folder;
            for (const fs::path& entry : entriesOf(folder)) {
                if (fs::is_directory(entry)) {
                    readFolder(entry, joinName(context, entry.filename().native()));
                } else if (api::equalsIgnoringCase(entry.extension().native(), ".json")) {
                    readFile(entry, context);
                }
            }
        } catch (const fs::filesystem_error& error) {
            directory_.report(fmt::format("cannot read {}: {}", error.path1().native(), error.code().message()));
        } catch (const InvalidNameException& error) {
            directory_.report(fmt::format("{}: {}", folder.native(), error.what()));
        }
    }

    Directory& directory_;
    int layer_;
    const PendingFile* pending_;
    std::set<fs::path> visited_;
};

} // namespace

std::string Place::message(std::string_view binding, std::string_view why) const {
    return fmt::format("{}: {}: {}", where(), api::quote(binding), why);
}

Values Binding::effectiveValues() const {
    Values all;
    for (const Binding* source = this; source != nullptr; source = source->like) {
        all.insert(source->values.begin(), source->values.end());
    }
    std::erase_if(all, [](const auto& value) { return value.second.isNull(); });
    return all;
}

void Directory::report(std::string problem) {
    problems.push_back(std::move(problem));
    if (problems.size() >= maxProblems) {
        problems.emplace_back(fmt::format("that makes {} mistakes; the rest was not checked", maxProblems));
        throwIfProblems();
    }
}

void Directory::throwIfProblems() const {
    if (!problems.empty()) {
        throw ConfigurationException{api::joined(problems, "\n")};
    }
}

std::vector<std::string> Directory::bindingNames() const {
    std::vector<std::string> names;
    names.reserve(bindings.size());
    for (const auto& [name, binding] : bindings) {
        names.push_back(name);
    }
    return names;
}

void loadDirectory(Directory& directory, const std::vector<std::string>& paths, const PendingFile* pending) {
    directory.title = api::joined(paths, " and ");
    addSubcontext(directory, "");
    int layer = 0;
    for (const std::string& path : paths) {
        if (path.empty()) {
            directory.report("the directory's path is empty; name a JSON file or a folder");
        } else if (directory.problems.empty()) { // Overlaying a broken base would report false errors.
            LayerReader{directory, layer++, pending}.read(path);
        }
    }
    linkBindings(directory);
}

} // namespace orchard::jndi
