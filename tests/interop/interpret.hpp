#pragma once

/// Runs the steps of scenarios.txt, as CppInterpreter.java gives them on standard input, and reports each with a line.
void interpret();
