#pragma once

#include "commands/object_types.hpp"
#include "commands/status_rows.hpp"
#include "commands/walks.hpp"

/// Each adds its commands to the language. To add a family, declare it here and name it in makeForms().
namespace orchard::admin {

void addDefiningCommands(std::vector<Form>& forms);
void addSubscriptionCommands(std::vector<Form>& forms);
void addDisplayCommands(std::vector<Form>& forms);
void addTopicStatusCommands(std::vector<Form>& forms);
void addQueueStatusCommands(std::vector<Form>& forms);
void addConnectionStatusCommands(std::vector<Form>& forms);
void addTransactionCommands(std::vector<Form>& forms);
void addControlCommands(std::vector<Form>& forms);
void addUserCommands(std::vector<Form>& forms);
void addAuthorityCommands(std::vector<Form>& forms);
void addChannelRuleCommands(std::vector<Form>& forms);
void addChannelCommands(std::vector<Form>& forms);
void addNetworkCommands(std::vector<Form>& forms);
void addDumpCommand(std::vector<Form>& forms);
void addExplainCommands(std::vector<Form>& forms);
void addUnsupportedCommands(std::vector<Form>& forms);

} // namespace orchard::admin
