/** The configuration files, label lists and dictionaries that come with models. */
@NullMarked
package dev.paddock.task.config;

import org.jspecify.annotations.NullMarked;
