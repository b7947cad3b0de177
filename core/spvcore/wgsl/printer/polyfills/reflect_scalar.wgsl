fn reflect_scalar_T(incident: T, normal: T) -> T {
    return incident - 2 * normal * incident * normal;
}
