/** Labels and embeddings from ERNIE and BERT models. */
@NullMarked
package dev.paddock.task.text;

import org.jspecify.annotations.NullMarked;
