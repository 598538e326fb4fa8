// The protocols inside an SM, by their short names.
#pragma once

#include "simtlm/protocols/issue_payload.hpp"
#include "simtlm/protocols/shared_payload.hpp"

namespace simtlm::sm {

using protocols::IssuePayload;
using protocols::kStallInfo;
using protocols::Readiness;
using protocols::SharedPayload;
using protocols::Stall;
using protocols::StallInfo;

}  // namespace simtlm::sm
