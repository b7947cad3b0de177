fn face_forward_scalar_T(normal: T, incident: T, reference: T) -> T {
    return select(-normal, normal, reference * incident < 0);
}
