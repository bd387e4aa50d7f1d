#pragma once

#include <array>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "passes/geometry/count_emits.h"

namespace underpass::test {

// A random geometry shader, as GLSL and as closures that run it.
class RandomGeometry {
 public:
  explicit RandomGeometry(unsigned seed) : random_(seed), readsInput_(seed % 4 != 0) {
    const char* outputs[] = {"points", "line_strip", "triangle_strip"};
    verticesPerPrimitive_ = 1 + below(3);
    source_ = std::string("#version 450\nlayout(points) in; layout(max_vertices = 9, ") +
              outputs[verticesPerPrimitive_ - 1] +
              ") out;\nlayout(binding = 0) uniform U { ivec3 u; };\nint g = 1;\n";
    for (int i = 0; i < 3; ++i) {
      const Statement body = block(3, false);
      source_ += "int f" + std::to_string(i) + "(int a, inout int b) { int c[2] = int[](0, 2);\n" +
                 body.text + "return a; }\n";
      functions_.push_back(body);
    }
    source_ += "void main() { int b = 3; f2(2, b); }\n";
  }

  const std::string& source() const { return source_; }
  bool readsInput() const { return readsInput_; }

  // Each count is a number if it is the same for all inputs.
  passes::StreamCounts runWithEveryInput() const {
    passes::StreamCounts counts;
    for (int input = 0; input < 64; ++input) {
      Machine machine{.u = {input % 4, input / 4 % 4, input / 16}};
      Frame frame{machine, 2, 3};
      functions_.back().run(frame);
      if (input == 0) counts = {machine.vertices, machine.primitives};
      if (counts.vertices != machine.vertices) counts.vertices.reset();
      if (counts.primitives != machine.primitives) counts.primitives.reset();
    }
    return counts;
  }

 private:
  struct Machine {
    std::array<int, 3> u;
    int g = 1;
    int strip = 0;
    uint32_t vertices = 0;
    uint32_t primitives = 0;
  };
  struct Frame {
    Machine& machine;
    int a;
    int b;
    std::array<int, 2> c{0, 2};
  };
  enum class Flow { Next, Break, Continue, Return };
  template <class T>
  struct Code {
    std::string text;
    std::function<T(Frame&)> run;
  };
  using Statement = Code<Flow>;

  int below(int limit) { return static_cast<int>(random_() % limit); }

  Code<int&> variable() {
    switch (below(4)) {
      case 0: return {"a", [](Frame& f) -> int& { return f.a; }};
      case 1: return {"b", [](Frame& f) -> int& { return f.b; }};
      case 2: return {"g", [](Frame& f) -> int& { return f.machine.g; }};
      default: {
        const Code<int> i = number(0);
        return {"c[" + i.text + " & 1]", [=](Frame& f) -> int& { return f.c[i.run(f) & 1]; }};
      }
    }
  }

  // Always from 0 to 3.
  Code<int> number(int depth) {
    const int kind = below(depth > 0 ? 8 : 6);
    const int n = below(4);
    if (kind == 0 && readsInput_) {
      return {"(u[" + std::to_string(n % 3) + "] & 3)",
              [=](Frame& f) { return f.machine.u[n % 3]; }};
    }
    if (kind < 3) return {std::to_string(n), [=](Frame&) { return n; }};
    if (kind < 6) {
      const Code<int&> place = variable();
      return {place.text, place.run};
    }
    const Code<int> x = number(depth - 1);
    const Code<int> y = number(depth - 1);
    if (kind == 6) {
      return {"((" + x.text + " - " + y.text + ") & 3)",
              [=](Frame& f) { return (x.run(f) - y.run(f)) & 3; }};
    }
    const Code<bool> test = condition(0);
    return {"(" + test.text + " ? " + x.text + " : " + y.text + ")",
            [=](Frame& f) { return test.run(f) ? x.run(f) : y.run(f); }};
  }

  Code<bool> condition(int depth) {
    if (depth > 0 && below(4) == 0) {
      const Code<bool> p = condition(0);
      const Code<bool> q = condition(0);
      const bool both = below(2) == 0;
      return {"(" + p.text + (both ? " && " : " || ") + q.text + ")",
              [=](Frame& f) { return both ? p.run(f) && q.run(f) : p.run(f) || q.run(f); }};
    }
    const Code<int> x = number(depth);
    const Code<int> y = number(0);
    const int relation = below(6);
    const char* signs[] = {" < ", " <= ", " == ", " != ", " >= ", " > "};
    return {"(" + x.text + signs[relation] + y.text + ")", [=](Frame& f) {
              const int d = x.run(f) - y.run(f);
              return std::array{d<0, d <= 0, d == 0, d != 0, d >= 0, d> 0}[relation];
            }};
  }

  Statement block(int depth, bool inLoop) {
    std::string text;
    std::vector<Statement> statements;
    for (int left = 1 + below(2) + depth; left > 0; --left) {
      statements.push_back(statement(depth, inLoop));
      text += statements.back().text + "\n";
    }
    return {"{ " + text + "}", [=](Frame& f) {
              for (const Statement& statement : statements) {
                if (const Flow flow = statement.run(f); flow != Flow::Next) return flow;
              }
              return Flow::Next;
            }};
  }

  Statement statement(int depth, bool inLoop) {
    switch (below(depth > 0 ? 11 : 7)) {
      case 0:
      case 1: return emit();
      case 2:
        return {"EndPrimitive();", [](Frame& f) {
                  f.machine.strip = 0;
                  return Flow::Next;
                }};
      case 3:
      case 4: return assignment();
      case 5: return functions_.empty() ? emit() : call();
      case 6: return below(2) == 0 ? jump(inLoop) : assignment();
      case 7: return branch(depth - 1, inLoop);
      case 8: return cases(depth - 1, inLoop);
      default: return loop(depth - 1);
    }
  }

  Statement emit() const {
    return {"EmitVertex();", [needed = verticesPerPrimitive_](Frame& f) {
              ++f.machine.vertices;
              f.machine.primitives += ++f.machine.strip >= needed;
              return Flow::Next;
            }};
  }

  Statement assignment() {
    const Code<int&> place = variable();
    const Code<int> value = number(1);
    return {place.text + " = " + value.text + ";", [=](Frame& f) {
              place.run(f) = value.run(f);
              return Flow::Next;
            }};
  }

  Statement call() {
    const int index = below(static_cast<int>(functions_.size()));
    const Code<int> argument = number(1);
    return {"a = f" + std::to_string(index) + "(" + argument.text + ", b);", [=, this](Frame& f) {
              Frame inner{f.machine, argument.run(f), f.b};
              functions_[index].run(inner);
              f.a = inner.a;
              f.b = inner.b;
              return Flow::Next;
            }};
  }

  Statement jump(bool inLoop) {
    const Code<bool> test = condition(1);
    const int kind = inLoop ? below(3) : 0;
    const Flow flow = std::array{Flow::Return, Flow::Break, Flow::Continue}[kind];
    return {"if " + test.text + std::array{" return a;", " break;", " continue;"}[kind],
            [=](Frame& f) { return test.run(f) ? flow : Flow::Next; }};
  }

  Statement branch(int depth, bool inLoop) {
    const Code<bool> test = condition(1);
    const Statement yes = block(depth, inLoop);
    const Statement no = below(2) == 0 ? yes : block(depth, inLoop);
    return {"if " + test.text + yes.text + " else " + no.text,
            [=](Frame& f) { return test.run(f) ? yes.run(f) : no.run(f); }};
  }

  Statement cases(int depth, bool inLoop) {
    const Code<int> selector = number(1);
    const Statement one = statement(depth, inLoop);
    const Statement two = statement(depth, inLoop);
    const Statement other = statement(depth, inLoop);
    return {"switch (" + selector.text + ") { case 1: " + one.text + " case 2: " + two.text +
                " break; default: " + other.text + " }",
            [=](Frame& f) {
              const int chosen = selector.run(f);
              Flow flow = chosen == 1 ? one.run(f) : Flow::Next;
              if (flow == Flow::Next) flow = chosen == 1 || chosen == 2 ? two.run(f) : other.run(f);
              return flow == Flow::Break ? Flow::Next : flow;
            }};
  }

  Statement loop(int depth) {
    const Code<int> bound = number(0);
    const Statement body = block(depth, true);
    const bool testsLast = below(3) == 0;
    const std::string text =
        testsLast ? "{ int i = 0; do " + body.text + " while (++i < " + bound.text + "); }"
                  : "for (int i = 0; i < " + bound.text + "; ++i) " + body.text;
    return {text, [=](Frame& f) {
              for (int i = 0; (testsLast && i == 0) || i < bound.run(f); ++i) {
                const Flow flow = body.run(f);
                if (flow == Flow::Return) return flow;
                if (flow == Flow::Break) break;
              }
              return Flow::Next;
            }};
  }

  std::mt19937 random_;
  bool readsInput_;
  int verticesPerPrimitive_;
  std::string source_;
  std::vector<Statement> functions_;
};

}  // namespace underpass::test
