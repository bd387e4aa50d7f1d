// A lit and textured mesh, for the frame that frame.cpp times.

cbuffer Scene : register(b0) {
  float4 view[4];
  float4 light;
};

cbuffer Object : register(b1) {
  float4 model[3];
  float4 tint;
};

Texture2D albedo : register(t0);
SamplerState filter : register(s0);

struct Fragment {
  float4 position : SV_Position;
  float3 normal : NORMAL;
  float2 place : TEXCOORD;
};

Fragment transform(float4 position : POSITION, float3 normal : NORMAL, float2 place : TEXCOORD) {
  float4 world = float4(dot(model[0], position), dot(model[1], position), dot(model[2], position), 1);
  Fragment result;
  result.position = float4(dot(view[0], world), dot(view[1], world), dot(view[2], world),
                           dot(view[3], world));
  result.normal = normal;
  result.place = place;
  return result;
}

float4 illuminate(Fragment given) : SV_Target {
  return albedo.Sample(filter, given.place) * tint * saturate(dot(normalize(given.normal), light.xyz));
}
