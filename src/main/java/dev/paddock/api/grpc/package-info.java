/** The Open Inference Protocol over gRPC. */
@NullMarked
package dev.paddock.api.grpc;

import org.jspecify.annotations.NullMarked;
