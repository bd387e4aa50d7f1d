// On the left, four tessellated patches whose triangles a geometry shader shrinks, cuts and
// captures. On the right, the captured triangles, mirrored and cut elsewhere by a vertex shader.

struct Corner {
  float2 position : POSITION;
};

struct Levels {
  float edges[4] : SV_TessFactor;
  float inside[2] : SV_InsideTessFactor;
};

struct Vertex {
  float4 position : POSITION;
  float4 colour : COLOR;
};

struct CutVertex {
  float4 position : SV_Position;
  float4 colour : COLOR;
  float2 clip : SV_ClipDistance;
  float cull : SV_CullDistance;
};

Corner place(uint index : SV_VertexID) {
  float2 patch = float2((index >> 2) & 1, index >> 3);
  float2 corner = float2(index & 1, (index >> 1) & 1);
  Corner result;
  result.position = (patch + corner) * 1.75 - 1.75;
  return result;
}

Levels chooseLevels(uint patch : SV_PrimitiveID) {
  Levels levels;
  levels.edges[0] = 2.5 + patch;
  levels.edges[1] = 5;
  levels.edges[2] = 7;
  levels.edges[3] = 3 + 2 * patch;
  levels.inside[0] = 4.5 + patch;
  levels.inside[1] = 5 + patch;
  return levels;
}

[domain("quad")]
[partitioning("fractional_odd")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(4)]
[patchconstantfunc("chooseLevels")]
Corner subdivide(InputPatch<Corner, 4> corners, uint index : SV_OutputControlPointID) {
  Corner result;
  result.position = corners[index].position * 0.5;
  return result;
}

[domain("quad")]
Vertex displace(Levels levels, float2 at : SV_DomainLocation, OutputPatch<Corner, 4> corners) {
  float2 p = lerp(lerp(corners[0].position, corners[1].position, at.x),
                  lerp(corners[2].position, corners[3].position, at.x), at.y);
  Vertex result;
  result.position = float4(p.x, p.y + 0.125 * p.x * p.x - 0.0625, 0.5, 1);
  result.colour = float4(0.25 + 0.75 * at, levels.inside[0] * 0.125, 1);
  return result;
}

[maxvertexcount(3)]
void cut(triangle Vertex corners[3], inout TriangleStream<CutVertex> stream) {
  float4 centre = (corners[0].position + corners[1].position + corners[2].position) / 3;
  [unroll] for (uint i = 0; i < 3; ++i) {
    float2 p = lerp(centre.xy, corners[i].position.xy, 0.8125);
    CutVertex result;
    result.position = float4(p.x * 0.5 - 0.5, p.y, 0.5, 1);
    result.colour = corners[i].colour;
    // A round hole and a straight cut; and whole triangles go from one corner.
    result.clip = float2(dot(p, p) - 0.125, 1.25 - p.x - p.y);
    result.cull = p.x + p.y + 1;
    stream.Append(result);
  }
}

CutVertex mirror(Vertex captured) {
  float2 p = captured.position.xy;
  CutVertex result;
  result.position = float4(-p.x, p.y, 0.5, 1);
  result.colour = captured.colour.bgra;
  result.clip = float2(0.625 - p.y, p.x + 0.8125);
  result.cull = p.y + 0.5;
  return result;
}

float4 shade(CutVertex fragment) : SV_Target {
  // The cuts glow, which shows the distances as a pixel shader reads them.
  float glow = saturate(1 - 16 * min(fragment.clip.x, fragment.clip.y));
  return lerp(fragment.colour, 1, glow);
}
