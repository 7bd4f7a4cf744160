#include "subcommands.hpp"

#include <api/text.hpp>
#include <orchard/jndi/tools.hpp>

#include <iostream>
#include <memory>

namespace orchard::cli {
namespace {

struct Options {
    std::vector<std::string> paths;
    std::string source;
    bool markdown = false;
};

void print(const jndi::Report& report, std::ostream& notes) {
    for (const std::string& note : report.notes) {
        notes << "note: " << note << '\n';
    }
    if (!(std::cout << report.output << std::flush)) {
        throw std::runtime_error{"cannot write to standard output"};
    }
    if (!report.errors.empty()) {
        throw std::runtime_error{(report.errors.size() == 1 ? "" : "the directory has mistakes:\n") +
                                 api::joined(report.errors, "\n")};
    }
}

CLI::App* addReader(CLI::App& directory, const std::string& name, const std::string& description, Options& options) {
    CLI::App* command = directory.add_subcommand(name, description);
    command->add_option("PATH", options.paths, "A JSON file or a folder of them; further ones are overlays")
        ->required();
    return command;
}

} // namespace

void addDirectoryCommand(CLI::App& app) {
    const auto options = std::make_shared<Options>();
    CLI::App& directory = *app.add_subcommand("directory", "Check, show or import a JSON directory");
    directory.require_subcommand(1);

    addReader(directory, "check", "Report mistakes, and properties that have no effect", *options)->callback([options] {
        print(jndi::checkDirectory(options->paths), std::cout);
    });
    addReader(directory, "show", "Print the objects as lookups give them, with secrets masked", *options)
        ->callback([options] { print(jndi::showDirectory(options->paths), std::cerr); });

    CLI::App* importer = directory.add_subcommand("import", "Print the JSON for a JMSAdmin script or .bindings file");
    importer->add_option("PATH", options->source, "The script, the file, or a folder that holds .bindings files")
        ->required();
    importer->callback([options] { print(jndi::importDirectory(options->source), std::cerr); });

    CLI::App* schema = directory.add_subcommand("schema", "Print the JSON Schema of directory files");
    schema->add_option("PATH", options->source, "Not needed: every directory has the same schema");
    schema->add_flag("--markdown", options->markdown, "Print the reference page of the properties instead");
    schema->callback([options] {
        print({.output = options->markdown ? jndi::propertyReference() : jndi::directorySchema()}, std::cerr);
    });
}

} // namespace orchard::cli
