// naga includes this, and uses nothing from it that metal_stdlib lacks.
