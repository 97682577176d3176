/** Models, versions and their files, durably. */
@NullMarked
package dev.paddock.repository;

import org.jspecify.annotations.NullMarked;
