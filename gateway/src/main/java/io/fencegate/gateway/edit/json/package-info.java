/**
 * JSON Patch and JSON Merge Patch, applied to the text of a document. Patch libraries work on a parsed tree, which takes
 * up to thirty times the text's memory and forgets how each value was spelled.
 */
@NullMarked
package io.fencegate.gateway.edit.json;

import org.jspecify.annotations.NullMarked;
