package dev.paddock.error;

/** What went wrong, for programs to branch on. A code's name never changes once released. */
public enum ErrorCode {
    /** An archive is damaged, or holds an entry that is not allowed. */
    BAD_ARCHIVE(Fault.USER),
    /** The files hold no model, more than one, or only part of one. */
    BAD_MODEL_FILES(Fault.USER),
    /** A program file is damaged or contradicts itself. */
    BAD_PROGRAM(Fault.USER),
    /** A parameter file is damaged or does not fit the program. */
    BAD_PARAMETERS(Fault.USER),
    /** The program needs an operator, or a form of one, that the engine lacks. */
    UNSUPPORTED_OPERATOR(Fault.USER),
    /** A setting is unknown, malformed, or names something that is not there. */
    BAD_SETTINGS(Fault.USER),
    /** An output depends on an input that was not chosen. */
    MISSING_FEED(Fault.USER),
    /** An operator was given a type, shape or value that it cannot take. */
    BAD_OPERAND(Fault.USER),
    /** A request's tensors do not fit the model's signature. */
    BAD_INPUT(Fault.USER),
    /** A request is malformed. */
    BAD_REQUEST(Fault.USER),
    /** The request needs an API key or a token, and has none that is valid. */
    UNAUTHENTICATED(Fault.USER),
    /** The caller's role is too low, or the request comes from a foreign web page. */
    FORBIDDEN(Fault.USER),
    /** The route does not take the request's method. */
    METHOD_NOT_ALLOWED(Fault.USER),
    /** The route does not take a body of this type or encoding. */
    UNSUPPORTED_MEDIA_TYPE(Fault.USER),
    /** No such model, version or route. */
    NOT_FOUND(Fault.USER),
    /** A pipeline, a pin, an alias or a rollout needs what was to be deleted or replaced. */
    IN_USE(Fault.USER),
    /** A picture or a document cannot be decoded. */
    BAD_PICTURE(Fault.USER),
    /** The model serves tensors only: its steps for pictures or text are unknown, or one of them is not supported. */
    UNSUPPORTED_TASK(Fault.USER),
    /** Something is larger than a limit allows; trying again will not help. */
    TOO_LARGE(Fault.USER),
    /** The device that was asked for is not there. */
    DEVICE_UNAVAILABLE(Fault.USER),
    /** A run did not end in the time that it was given. */
    DEADLINE_EXCEEDED(Fault.RESOURCE),
    /** A queue or the memory budget is full for now. */
    OVERLOADED(Fault.RESOURCE),
    /** The model or the server cannot answer for now. */
    UNAVAILABLE(Fault.RESOURCE),
    /** The data folder cannot be read or written, as when its disk is full. */
    STORAGE_FAILED(Fault.RESOURCE),
    /** A fault of Paddock's own. */
    INTERNAL(Fault.INTERNAL);

    /** Who can mend an error. */
    public enum Fault {
        USER,
        RESOURCE,
        INTERNAL
    }

    private final Fault fault;

    ErrorCode(Fault fault) {
        this.fault = fault;
    }

    public Fault fault() {
        return fault;
    }
}
