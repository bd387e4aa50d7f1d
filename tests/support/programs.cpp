#include "tests/support/programs.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "tests/support/process.h"

namespace underpass::test {
namespace {

constexpr const char* kVertexPrelude = R"(
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 2) in vec4 lowDistances;
layout(location = 3) in vec4 highDistances;
layout(location = 0) out vec4 outColor;
float distanceIn(int i) { return i < 4 ? lowDistances[i & 3] : highDistances[i & 3]; }
void place() { gl_Position = position; outColor = color; }
)";

constexpr const char* kFragmentPrelude = R"(
layout(location = 0) in vec4 color;
layout(location = 0) out vec4 outColor;
layout(binding = 0) buffer Storage { uint stores[]; };
layout(binding = 1) uniform sampler2D levels;
int pixel() { return int(gl_FragCoord.y) * 64 + int(gl_FragCoord.x); }
)";
static_assert(kSize == 64);

// The stages of a Program are written with these macros, and with CLIP, CULL, VERTICES,
// POINT_SIZE, BUILT_INS_IN and BUILT_INS_OUT.
constexpr const char* kMacros = R"(
#if CLIP > 0
#define CLIP_MEMBER float gl_ClipDistance[CLIP];
#define EACH_CLIP(statement) for (int i = 0; i < CLIP; ++i) statement;
#else
#define CLIP_MEMBER
#define EACH_CLIP(statement)
#endif
#if CULL > 0
#define CULL_MEMBER float gl_CullDistance[CULL];
#define EACH_CULL(statement) for (int i = 0; i < CULL; ++i) statement;
#else
#define CULL_MEMBER
#define EACH_CULL(statement)
#endif
#define BLOCK_WITH gl_PerVertex { vec4 gl_Position; float gl_PointSize; CLIP_MEMBER CULL_MEMBER }
#define BLOCK_WITHOUT gl_PerVertex { vec4 gl_Position; float gl_PointSize; }
#if BUILT_INS_OUT
#define BLOCK_OUT BLOCK_WITH
#else
#define BLOCK_OUT BLOCK_WITHOUT
#endif
struct Data { vec4 position; vec4 color; float distances[8]; };
)";

// Defines `Data read(int vertex)`.
constexpr const char* kRead = R"(
layout(location = 0) in vec4 color[];
#if BUILT_INS_IN
in BLOCK_WITH gl_in[];
#else
in BLOCK_WITHOUT gl_in[];
layout(location = 1) in vec4 low[];
layout(location = 2) in vec4 high[];
#endif
Data read(int vertex) {
  Data data = Data(gl_in[vertex].gl_Position, color[vertex], float[](1, 1, 1, 1, 1, 1, 1, 1));
#if BUILT_INS_IN
  EACH_CLIP(data.distances[i] = gl_in[vertex].gl_ClipDistance[i])
  EACH_CULL(data.distances[CLIP + i] = gl_in[vertex].gl_CullDistance[i])
#else
  for (int i = 0; i < 4; ++i) {
    data.distances[i] = low[vertex][i];
    data.distances[4 + i] = high[vertex][i];
  }
#endif
  return data;
}
)";

// Defines `void write(Data)`.
constexpr const char* kWrite = R"(
#ifdef CONTROL
#define ARRAY []
#define OWN [gl_InvocationID]
#define BUILT_IN(name) gl_out[gl_InvocationID].name
out BLOCK_OUT gl_out[];
#else
#define ARRAY
#define OWN
#define BUILT_IN(name) name
out BLOCK_OUT;
#endif
#if COLOR_OUT
layout(location = 0) out vec4 outColor ARRAY;
#endif
#if !BUILT_INS_OUT
layout(location = 1) out vec4 outLow ARRAY;
layout(location = 2) out vec4 outHigh ARRAY;
#endif
void write(Data data) {
  BUILT_IN(gl_Position) = data.position;
#if POINT_SIZE
  BUILT_IN(gl_PointSize) = 3;
#endif
#if COLOR_OUT
  outColor OWN = data.color;
#endif
#if BUILT_INS_OUT
  EACH_CLIP(BUILT_IN(gl_ClipDistance)[i] = data.distances[i])
  EACH_CULL(BUILT_IN(gl_CullDistance)[i] = data.distances[CLIP + i])
#else
  outLow OWN = vec4(data.distances[0], data.distances[1], data.distances[2], data.distances[3]);
  outHigh OWN = vec4(data.distances[4], data.distances[5], data.distances[6], data.distances[7]);
#endif
}
)";

constexpr const char* kVertex = R"(
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 2) in vec4 a;
layout(location = 3) in vec4 b;
void main() { write(Data(position, color, float[](a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w))); }
)";

constexpr const char* kControlHeader = R"(
#define CONTROL
layout(vertices = VERTICES) out;
)";

constexpr const char* kControl = R"(
void main() {
  write(read(gl_InvocationID));
  gl_TessLevelOuter = float[](1, 1, 1, 1);
  gl_TessLevelInner = float[](1, 1);
}
)";

// At level 1 only the corners are evaluated. A point is made of a line's two equal ends.
constexpr const char* kEvaluation = R"(
#if VERTICES == 3
layout(triangles) in;
#elif VERTICES == 2
layout(isolines) in;
#else
layout(isolines, point_mode) in;
#endif
void main() {
  int corner = gl_TessCoord.x > 0.5 ? 0 : gl_TessCoord.y > 0.5 ? 1 : 2;
  write(read(min(corner, VERTICES - 1)));
}
)";

constexpr const char* kGeometryHeader = R"(
#if VERTICES == 3
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
#elif VERTICES == 2
layout(lines) in;
layout(line_strip, max_vertices = 2) out;
#else
layout(points) in;
layout(points, max_vertices = 1) out;
#endif
)";

constexpr const char* kGeometry = R"(
void main() {
  for (int vertex = 0; vertex < VERTICES; ++vertex) {
    write(read(vertex));
    EmitVertex();
  }
}
)";

Shader stageOf(const Program& program, Stage stage, const char* header, const char* main) {
  const Stage last = program.geometry       ? Stage::Geometry
                     : program.tessellation ? Stage::TessEval
                                            : Stage::Vertex;
  const auto define = [](const char* name, int value) {
    return std::string("#define ") + name + " " + std::to_string(value) + "\n";
  };
  return glslShader(
      stage,
      define("CLIP", program.clip) + define("CULL", program.cull) +
          define("VERTICES", static_cast<int>(program.primitive)) +
          // Arm's driver has it in no later stage, so only points ask for it there.
          define("POINT_SIZE", stage == Stage::Vertex || program.primitive == Primitive::Point) +
          define("BUILT_INS_IN", program.relay) +
          define("BUILT_INS_OUT", program.relay || stage == last) +
          define("COLOR_OUT", stage != last || !program.fragment.empty()) + kMacros + header +
          (stage == Stage::Vertex ? "" : kRead) + kWrite + main,
      program.options);
}

}  // namespace

Shader glslShader(Stage stage, const std::string& source, const GlslOptions& options) {
  return {stage, compileGlsl(stage, "#version 450\n" + source, options)};
}

Shader vertexShader(const std::string& source, const std::string& header,
                    const GlslOptions& options) {
  return glslShader(Stage::Vertex, header + kVertexPrelude + source, options);
}

Shader fragmentShader(const std::string& source, const GlslOptions& options) {
  return glslShader(Stage::Fragment, kFragmentPrelude + source, options);
}

Shader controlShader(int clip, const std::string& statements) {
  return glslShader(Stage::TessControl, "#define CLIP " + std::to_string(clip) + R"(
    #define BLOCK gl_PerVertex { vec4 gl_Position; float gl_PointSize, gl_ClipDistance[CLIP]; }
    #define ME gl_InvocationID
    layout(vertices = 3) out;
    in BLOCK gl_in[];
    out BLOCK gl_out[];
    layout(location = 0) in vec4 color[];
    layout(location = 0) out vec4 outColor[];
    void main() {
      gl_out[ME].gl_Position = gl_in[ME].gl_Position;
      outColor[ME] = color[ME];
      gl_TessLevelOuter = float[](1, 1, 1, 1);
      gl_TessLevelInner = float[](1, 1);)" + statements +
                                            "}");
}

Shader afterOpt(Shader shader, const std::string& options) {
  const TemporaryFolder folder;
  const auto* bytes = reinterpret_cast<const char*>(shader.code.data());
  folder.write("in.spv", {bytes, shader.code.size() * sizeof(uint32_t)});
  const std::string command = "cd '" + folder.path() + "' && '" UNDERPASS_COMMAND "' opt " +
                              options + " --validate in.spv -o out.spv 2> messages";
  if (std::system(command.c_str()) != 0) throw std::runtime_error(folder.read("messages"));
  const std::string result = folder.read("out.spv");
  shader.code.resize(result.size() / sizeof(uint32_t));
  std::memcpy(shader.code.data(), result.data(), result.size());
  return shader;
}

Draw drawWith(const Program& program, std::vector<Vertex> vertices) {
  constexpr VkPrimitiveTopology kLists[] = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
                                            VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const auto corners = static_cast<uint32_t>(program.primitive);
  Draw draw{.shaders = {stageOf(program, Stage::Vertex, "", kVertex)},
            .vertices = std::move(vertices),
            .topology = kLists[corners - 1],
            .controlPoints = program.tessellation ? corners : 0};
  if (program.tessellation) {
    draw.shaders.push_back(stageOf(program, Stage::TessControl, kControlHeader, kControl));
    draw.shaders.push_back(stageOf(program, Stage::TessEval, "", kEvaluation));
  }
  if (program.geometry) {
    draw.shaders.push_back(stageOf(program, Stage::Geometry, kGeometryHeader, kGeometry));
  }
  if (!program.fragment.empty()) {
    draw.shaders.push_back(fragmentShader(program.fragment, program.options));
  }
  return draw;
}

Draw referenceDrawWith(Program program, std::vector<Vertex> vertices) {
  if (program.clip < 4 && program.cull <= 4 && program.clip + program.cull > 4) {
    for (Vertex& vertex : vertices) {
      const auto firstCull = vertex.distances.begin() + program.clip;
      std::shift_right(firstCull, vertex.distances.end(), 4 - program.clip);
      std::fill_n(firstCull, 4 - program.clip, 1.0f);
    }
    program.clip = 4;
  }
  return drawWith(program, std::move(vertices));
}

}  // namespace underpass::test
