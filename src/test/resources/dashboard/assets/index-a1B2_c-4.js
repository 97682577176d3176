// Stands in for a hashed file, and repeats itself so that it compresses.
console.log("one of several lines that are all the same");
console.log("one of several lines that are all the same");
console.log("one of several lines that are all the same");
console.log("one of several lines that are all the same");
console.log("one of several lines that are all the same");
console.log("one of several lines that are all the same");
